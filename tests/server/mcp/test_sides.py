"""The cause and the tests' side, for a coding assistant."""

import json

from regreen.api import Workspace
from tests.server.changes import FEES, raise_the_fee
from tests.server.mcp.test_notes import connected

SECRET = "hunter2-hunter2-hunter2"


async def test_an_alternative_is_a_diff_that_applies_and_shows_no_secret(project, monkeypatch):
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")
    monkeypatch.setenv("CARRIER_TOKEN", SECRET)
    monkeypatch.setitem(FEES, "test_cart.py", FEES["test_cart.py"].replace("15", f"15  # {SECRET}"))
    async with connected(Workspace(raise_the_fee(project).root)) as call:
        both = await call("fix", budget=2)
        meant = await call("fix", update_tests=True)
    assert both["cause"] == "changed_behaviour" and "carrier" in both["explanation"]
    assert "test_cart.py" not in both["diff"] and SECRET not in json.dumps([both, meant])
    [other] = both["alternatives"]
    assert (other["side"], other["diff"], meant["status"]) == ("tests", meant["diff"], "updated")
    project.write({"update.diff": other["diff"].encode()}).git("apply", "update.diff")
    assert f"== 16  # {SECRET}" in project.read("test_cart.py")
