"""Actions in a front door that stays open start from what the live loop has found."""

import socket
import threading
from contextlib import suppress

import pytest

from regreen.api import Cancelled, Explained, Job, Located, Prepared, Workspace, diagnose
from regreen_experts.runners.pytest.fresh import FreshRun
from tests.model_server import ModelServer, Say
from tests.server.shop import files_in

OLD = "def total(price, tax):\n    return price\n"
RIGHT = "def total(price, tax):\n    if tax:\n        return price + tax\n    return price\n"
SLIP = RIGHT.replace("+", "-")
TESTS = """
    from shop import total

    def test_total():
        assert total(7, 5) == 12

    def test_more():
        assert total(10, 3) == 13

    def test_no_tax():
        assert total(7, 0) == 7
    """


@pytest.fixture
def opened(project, monkeypatch):
    """A workspace that counts its fresh runs, and fails the test if it asks anything."""
    project.write({"shop.py": OLD, "test_shop.py": TESTS}).commit().write({"shop.py": SLIP})
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")
    flags = {"workers": 2}
    workspace = Workspace(project.root, flags=flags, ask=pytest.fail, stays_open=True)
    workspace.fresh, run = [], FreshRun.run
    workspace.on_fresh = lambda tests: None

    def counted(self, job, tests, *more, **named):
        workspace.fresh.append(tuple(tests))
        workspace.on_fresh(tests)
        return run(self, job, tests, *more, **named)

    monkeypatch.setattr(FreshRun, "run", counted)
    yield workspace
    workspace.live.close()


def follow(workspace, job=None):
    """The causes and the answer that the loop tells last."""
    news = []
    workspace.live.follow(job or Job(), workspace.codebase(), [], news.append)
    workspace.fresh.clear()
    located = [own.location for own in news if isinstance(own, Located)]
    prepared = next((own.repair for own in news if isinstance(own, Prepared)), None)
    return [cause.name for cause in located[-1].causes] if located else [], prepared


def test_a_prepared_fix_leaves_no_trace_and_comes_with_no_run(project, opened, private_home):
    causes, prepared = follow(opened)
    assert (causes, prepared.status) == (["bug"], "fixed")
    assert not opened.runs.list() and not opened.notes.all()
    assert not [path for path in files_in(private_home / "regreen") if "cache" not in path.parts]

    heard = []
    repair = opened.repairs.fix(Job(heard.append), ["test_shop.py::test_more"])
    location, _ = diagnose(opened, Job(), [])
    assert (repair.patch, opened.fresh) == (prepared.patch, [])
    assert repair.trajectory and repair.basis and location.visits
    assert [own.cause for own in heard if isinstance(own, Explained)] == ["bug"]

    # What the user has rejected is neither prepared nor given again.
    opened.repairs.rejected(repair, "The tax is a refund.")
    assert follow(opened)[1] is None
    again = opened.repairs.fix(Job(), budget=1)
    assert again.patch != repair.patch and "refund" in again.message


def test_a_rename_is_finished_and_a_value_is_updated(project, opened):
    cart = "from shop import total\n\n\ndef bill():\n    return total(1, 2)\n"
    test = "from cart import bill\n\n\ndef test_bill():\n    assert bill() == 3\n"
    project.write({"shop.py": RIGHT, "cart.py": cart, "test_shop.py": test}).commit()
    project.write({"shop.py": RIGHT.replace("total", "gross")})
    causes, prepared = follow(opened)
    assert causes == ["unfinished_change"] and "+    return gross(1, 2)" in prepared.patch.diff()
    assert (opened.repairs.fix(Job(), update_tests=True).status, opened.fresh) == ("updated", [])

    project.write({"shop.py": RIGHT, "cart.py": cart.replace("1, 2", "1, 40")})
    causes, prepared = follow(opened)
    assert causes == ["changed_behaviour"] and "+    assert bill() == 41" in prepared.patch.diff()
    update = opened.repairs.fix(Job(), update_tests=True)
    assert (update.patch, opened.fresh) == (prepared.patch, [])
    # Without the user's word, it is only an alternative.
    repair = opened.repairs.fix(Job(), budget=1)
    assert repair.side == "source" and [own.patch for own in repair.alternatives] == [update.patch]


def test_a_change_outside_the_files_is_not_hidden(project, opened, tmp_path, monkeypatch):
    test = "import os\n\n\ndef test_mode():\n    assert os.environ['SHOP_MODE'] == 'on'\n"
    project.write({"shop.py": RIGHT, "test_mode.py": test})
    assert follow(opened) == (["environment"], None)
    monkeypatch.setenv("SHOP_MODE", "on")
    assert opened.repairs.fix(Job()).status == "passing"
    monkeypatch.delenv("SHOP_MODE")
    assert opened.repairs.fix(Job(), ["test_mode.py"]).cause.name == "environment"
    monkeypatch.setenv("SHOP_MODE", "on")
    assert not opened.repairs.locate(Job()).failures


def test_a_fix_takes_over_the_run_that_the_loop_has_begun(opened):
    job = Job()
    opened.on_fresh = lambda tests: tests or job.cancel()
    with pytest.raises(Cancelled):
        follow(opened, job)
    repair = opened.repairs.fix(Job(), ["test_shop.py::test_more"], so_far=True)
    assert (repair.status, len(repair.failures)) == ("fixed", 2)
    # The loop's, and the one with the fix.
    assert opened.fresh.count(()) == 2


def test_the_loop_survives_a_cancel_at_each_of_its_steps(opened):
    seen, jobs, prepared = set(), [], None

    def cancel_at_a_new_event(event):
        if event not in seen:
            seen.add(event)
            jobs[-1].cancel()

    while not jobs or jobs[-1].cancelled:
        jobs.append(Job(cancel_at_a_new_event))
        with suppress(Cancelled):
            _, prepared = follow(opened, jobs[-1])
        # As Run tests does, so that the step is not merely taken over.
        with opened.live.knowledge(opened.snapshot()) as known, known.attended(Job(), waits=False):
            pass
    assert prepared.status == "fixed" and len(jobs) > 5


def test_the_loop_asks_nothing_and_runs_no_changed_code_against_a_service(project, opened):
    with socket.create_server(("127.0.0.1", 0)) as server:
        use = f"import socket\nsocket.create_connection({server.getsockname()}).close()\n"
        project.write({"conftest.py": use})
        assert follow(opened) == ([], None)
        asked = []
        opened.ask = lambda question: asked.append(question) or True
        assert opened.repairs.fix(Job()).status == "fixed" and len(asked) == 1


def test_only_an_action_looks_for_the_commit_that_broke_a_test(project, opened):
    project.write({"shop.py": RIGHT}).git("commit", "--all", "--amend", "--no-edit")
    project.write({"shop.py": RIGHT.replace("price + tax", "sum([price, price, tax])")})
    project.commit("Double the price")
    assert follow(opened) == ([], None)
    assert "Double" in opened.repairs.locate(Job()).cause.explanation
    assert follow(opened)[0] == ["changed_behaviour"]


def test_runs_that_met_at_a_port_which_only_the_fix_reaches_are_made_again(project, opened):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    test = f"""
        import socket, time
        from shop import total

        def test_total():
            assert total(7, 5) == 12
            with socket.create_server({address}):
                time.sleep(0.3)
        """
    project.write({"test_shop.py": test})
    opened.on_fresh = lambda tests: threads.append(threading.current_thread().name)
    threads = []
    assert opened.repairs.fix(Job()).status == "fixed"
    assert any("ahead" in name for name in threads) and "ahead" not in threads[-1]


def test_a_model_is_asked_to_improve_on_a_doubtful_answer(project, opened, monkeypatch):
    project.write({"shop.py": RIGHT}).commit()
    project.write({"shop.py": RIGHT.replace("price + tax", "price - abs(tax)")})
    with ModelServer(*[Say("No idea.")] * 40) as server:
        monkeypatch.setenv("REGREEN_MODEL", "openai:m")
        opened.flags["model_url"] = server.url
        assert follow(opened)[1].status == "doubtful" and not server.prompts
        opened.repairs.fix(Job(), budget=6)
    assert server.prompts
