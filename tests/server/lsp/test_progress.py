import asyncio
from unittest.mock import Mock

from regreen.api import Progress, ProvisionalFix, Spent, Withdrawn
from regreen.lsp.client import Client
from regreen.lsp.progress import ShownWork


async def test_a_provisional_fix_is_shown_until_it_is_withdrawn_or_the_work_ends():
    server, fix = Mock(), ProvisionalFix("It passes nearby.", "-a\n+b\n")

    def task(job):
        for event in (fix, Withdrawn("A test broke."), Spent("m", 1, 1, 0), fix):
            job.emit(event)

    work = ShownWork(task, "Fixing", Client(server, is_plugin=True), lambda: None, yields=False)
    await asyncio.to_thread(work.run)
    work.end()
    work.job.emit(Progress("test", "Too late"))
    await asyncio.sleep(0)

    sent = [call.args[0] for call in server.protocol.notify.call_args_list]
    assert sent == ["regreen/provisional", "regreen/provisionalClosed"] * 2
    [shown] = server.window_show_message.call_args_list
    assert shown.args[0].message == "The provisional fix is withdrawn. A test broke."
    assert (work.stage, work.message) == ("verify", "Provisional: It passes nearby.")
