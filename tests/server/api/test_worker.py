import threading
import time
from contextlib import closing

import pytest

from regreen.api import Cancelled, Progress, Work, Worker


@pytest.fixture
def worker():
    with closing(Worker()) as worker:
        yield worker


def test_work_takes_turns_and_its_events_are_heard(worker):
    go_on, heard = threading.Event(), []
    first = worker.start(lambda job: go_on.wait(30))
    second = worker.start(lambda job: job.report("test", str(first.future.done())), heard.append)
    go_on.set()
    second.future.result(30)
    assert heard == [Progress("test", "True")]


def test_closing_leaves_work_that_has_just_ended_alone():
    worker, work, has_ended = Worker(), Work(lambda job: 1), threading.Event()
    # This callback comes before the worker's own, and holds that up.
    work.future.add_done_callback(lambda future: (has_ended.set(), time.sleep(0.2)))
    worker.submit(work)
    assert has_ended.wait(30)
    worker.close()
    assert not work.job.cancelled


def test_work_that_yields_gives_way(worker):
    worker.submit(yielding := Work(lambda job: job.sleep(30), yields=True))
    assert worker.start(lambda job: 1).future.result(30) == 1
    assert isinstance(yielding.future.exception(), Cancelled)


def test_new_work_cancels_a_chore_and_does_not_wait_for_it(worker):
    started, go_on, jobs = threading.Event(), threading.Event(), []

    def chore(job):
        jobs.append(job)
        started.set()
        go_on.wait(30)

    worker.when_idle(chore, seconds=0.01)
    assert started.wait(30)
    assert worker.start(lambda job: jobs[0].cancelled).future.result(10)
    go_on.set()


def test_closing_cancels_all_work_and_any_that_comes_later(worker):
    before = [worker.start(lambda job: job.sleep(30)) for _ in range(2)]
    worker.close()
    for work in (*before, worker.start(lambda job: 1)):
        assert isinstance(work.future.exception(0), Cancelled)
