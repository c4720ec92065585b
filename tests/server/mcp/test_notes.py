"""The memory's tools, through the SDK's client, with the server in this process."""

import json
from contextlib import asynccontextmanager

import pytest
from mcp import Client, MCPError

from regreen.api.topic import is_about_code
from regreen.mcp.guard import Guard
from regreen.mcp.server import ToolServer
from regreen_experts.core.errors import RegreenError
from tests.server.shop import LOG, files_in, write_note

CASE = {
    "title": "A list of coupons crashes checkout",
    "symptoms": "Checkout answers 500.",
    "root_cause": "The form sends coupons as a list.",
    "fix_suggestion": "Take the first coupon.",
}


@asynccontextmanager
async def connected(shop, guard=None):
    """A call gives the answer, which the client has checked against its schema, or the error."""
    server = ToolServer(shop.root, {}, guard or Guard("", 60))

    async def call(name, **arguments):
        result = await client.call_tool(name, arguments)
        if result.is_error:
            return result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    try:
        async with Client(server.protocol) as client:
            call.client = client
            yield call
    finally:
        server.close()


def titles(notes):
    return [note["title"] for note in notes]


async def test_a_saved_case_is_found_and_stays_out_of_the_repository_until_a_person_agrees(shop):
    before = files_in(shop.root)
    more = {"error_log": LOG, "tags": ["coupons"], "severity": "high", "environment": None}
    more |= {"at": ["shop/pricing.py::discount"], "diagnosis_steps": ["password=hunter2222 set"]}
    async with connected(shop) as call:
        id = (await call("save_bug_case", **CASE, **more))["case_id"]
        assert (await call("save_bug_case", **CASE, **more))["case_id"] == id
        assert (await call("verify_bug_case", case_id=id, correct=True, notes="Ran it."))["marked"]
        (case,) = (await call("search_similar_bugs", query=LOG, top_k="3"))["cases"]
        stats = await call("get_bug_stats")
    assert (case["root_cause"], case["fix"]) == (CASE["root_cause"], CASE["fix_suggestion"])
    assert (case["verified"], case["shared"], case["source"]) == (True, False, "assistant")
    assert case["at"] == ["shop/pricing.py::discount"]
    assert "Ran it." in case["text"] and "hunter2222" not in case["text"]
    assert (stats["total_cases"], stats["by_severity"]) == (1, {"high": 1})
    assert stats["top_tags"] == {"coupons": 1}
    assert [event.action for event in shop.upkeep.events()] == ["mcp add", "mcp verify correct"]
    assert files_in(shop.root) == before
    assert shop.notes.verify(id, True).shared


async def test_an_assistant_changes_and_hides_no_note_of_a_person(shop):
    async with connected(shop) as call:
        id = (await call("save_bug_case", **CASE))["case_id"]
        shop.notes.verify(id, True)
        before = files_in(shop.root)
        again = await call("save_bug_case", **CASE, tags=["more"])
        assert (again["case_id"], again["outcome"]) == (id, "known")
        answer = await call("verify_bug_case", case_id=id, correct=False, notes="Not so.")
        assert not answer["marked"] and f"regreen memory verify {id} --wrong" in answer["message"]
        assert files_in(shop.root) == before
        assert shop.upkeep.events()[-1].title.endswith("(Not so.)")
        (case,) = (await call("search_similar_bugs", query=CASE["title"]))["cases"]
        assert case["disputed"]
        shop.notes.verify(id, False)
        assert "A person has marked" in await call("verify_bug_case", case_id=id, correct=True)
        shop.notes.verify(id, True)
        (case,) = (await call("search_similar_bugs", query=CASE["title"]))["cases"]
        assert not case["disputed"]


async def test_an_assistant_can_take_back_its_own_mark(shop):
    async with connected(shop) as call:
        id = (await call("save_bug_case", **CASE))["case_id"]
        for correct in (False, True):
            await call("verify_bug_case", case_id=id, correct=correct)
            assert (await call("search_similar_bugs", query=CASE["title"]))["found"] == correct


async def test_pitfalls_come_by_place(shop):
    write_note(shop, "rejected_solution", "Float percentages", at=["shop/pricing.py::discount"])
    write_note(shop, "pitfall", "Zero goods ship free", at=["shop/pricing.py::shipping"])
    write_note(shop, "constraint", "Prices are cents", at=["shop"])
    write_note(shop, "constraint", "No new dependencies")
    write_note(shop, "pitfall", "Lines are shared", at=["shop/cart.py::Cart.add"])
    rules = ["Prices are cents", "No new dependencies"]
    async with connected(shop) as call:
        for place, expected in {
            "shop/pricing.py::discount": ["Float percentages", *rules],
            "shop/pricing.py": ["Float percentages", "Zero goods ship free", *rules],
            "shop/cart.py::Cart": ["Lines are shared", *rules],
        }.items():
            assert titles((await call("recall_pitfalls", at=[place]))["notes"]) == expected


async def test_a_query_that_is_not_about_code_gets_no_rejected_solution(shop):
    write_note(shop, "rejected_solution", "Make slides about coupon rounding from a template")
    write_note(shop, "pitfall", "Slides about coupon rounding must make sense in cents")
    words = "Make slides about coupon rounding"
    async with connected(shop) as call:
        for tool, key in (("recall_pitfalls", "notes"), ("search_similar_bugs", "pitfalls")):
            answer = await call(tool, query=words)
            assert [note["kind"] for note in answer[key]] == ["pitfall"]
            assert "does not seem to be about code" in answer["message"]
            assert (await call(tool, query=f"`{words}`"))[key][0]["kind"] == "rejected_solution"


def test_what_is_about_code(shop):
    coding = (
        *("round each line before summing", "why is the total wrong?", "ECONNREFUSED on start"),
        *("How is the discount worked out?", "write a function that sends an email"),
        *("create an email validator", "sending an email fails", "修复折扣计算的错误"),
    )
    other = (
        *("What is the weather in Paris?", "Write a poem about rounding errors", "hello there"),
        *("draft an email to the team about the bug", "plan a trip to Rome", "帮我写一份周报"),
        *("make a presentation on our shipping prices", "写一封关于缓存的邮件"),
    )
    index = shop.codebase()
    assert [words for words in (*coding, *other) if is_about_code(words, index)] == list(coding)


async def test_errors_name_their_cause_and_paths_stay_in_the_project(shop, tmp_path):
    (tmp_path / "test_other.py").write_text("def test_other(): pass\n")
    (shop.root / "linked.py").symlink_to(tmp_path / "test_other.py")
    async with connected(shop) as call:
        for tool, arguments, cause in (
            ("search_similar_bugs", {}, "Say what to search for"),
            ("search_similar_bugs", {"query": "x", "top_k": 0}, ">= 1 - at `top_k`"),
            ("search_similar_bugs", {"words": "x"}, "unknown field `words`"),
            ("save_bug_case", {"title": "x"}, "missing required field `root_cause`"),
            ("save_bug_case", CASE | {"title": " "}, "`title` is empty"),
            ("save_bug_case", CASE | {"error_log": "x" * 1_000_001}, "length <= 1000000"),
            ("save_bug_case", CASE | {"similar_case_ids": ["nope"]}, "No note has the id 'nope'"),
            ("save_bug_case", CASE | {"at": ["linked.py"]}, "outside the project"),
            ("verify_bug_case", {"case_id": "nope", "correct": True}, "No note has the id"),
            ("recall_pitfalls", {"at": ["../test_other.py"]}, "outside the project"),
            ("recall_pitfalls", {"at": ["shop/pricing.py::shiping"]}, "Did you mean shipping"),
            ("recall_pitfalls", {"at": ["x" * 900]}, "no such file"),
            ("fix", {"tests": [str(tmp_path / "test_other.py")]}, "outside the project"),
            ("fix", {"apply": True}, "unknown field `apply`"),
            ("locate", {"tests": ["linked.py"]}, "outside the project"),
            ("locate", {"tests": ["--rootdir=.."]}, "There is no file or folder"),
            ("run_task", {"task": " "}, "Say what to do"),
        ):
            assert cause in await call(tool, **arguments)
        with pytest.raises(MCPError, match="There is no tool 'fixx'"):
            await call("fixx")
    assert not shop.notes.all()


async def test_a_task_may_have_more_than_the_default_budget(shop, monkeypatch):
    def run_task(job, *rest):
        raise RegreenError(f"{round(job.remaining, -2):.0f} seconds")

    monkeypatch.setattr("regreen.api.tasks.run_task", run_task)
    async with connected(shop) as call:
        assert await call("run_task", task="fix shipping", budget=3000) == "3000 seconds"


async def test_nothing_is_stored_with_memory_off(shop, monkeypatch):
    monkeypatch.setenv("REGREEN_MEMORY", "false")
    async with connected(shop) as call:
        assert "Nothing was stored" in await call("save_bug_case", **CASE)
    assert not shop.notes.all()


async def test_the_token_and_the_rate_limit_guard_what_writes_or_runs(shop):
    now = [0]
    async with connected(shop, Guard("sésame", 3, lambda: now[0])) as call:
        tools = (await call.client.list_tools()).tools
        for tool in tools:
            asks = "auth_token" in tool.input_schema.get("required", ())
            assert asks != tool.annotations.read_only_hint
        assert "`auth_token` is missing" in await call("fix")
        assert "`auth_token` is wrong" in await call("save_bug_case", **CASE, auth_token="sesame")
        assert not shop.notes.all()
        assert (await call("save_bug_case", **CASE, auth_token="sésame"))["saved"]
        now[0] = 15
        assert "again in 45 seconds" in await call("save_bug_case", **CASE, auth_token="sésame")
        assert (await call("get_bug_stats"))["total_cases"] == 1
        now[0] = 60
        assert (await call("save_bug_case", **CASE, auth_token="sésame"))["saved"]
