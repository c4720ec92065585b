import json
import sys
import time

from playwright.sync_api import expect

from tests.editors.shop import (
    BUGGY,
    CHECKOUT,
    FAILING,
    FIXED,
    JS_FAILING,
    JS_FIXED,
    JS_SOURCE,
    JS_TESTS,
    NEW_FEE,
    PRICING,
    REASON,
    REVERTED,
    STOCK,
    SUMS_TESTS,
    TESTS,
    eventually,
    javascript_shop,
    node_passes,
)
from tests.palindrome import EDIT, FILTER, PALINDROME

IS_LENS_SHOWN = """title => [...document.querySelectorAll(".codelens-decoration a")].some(
    link => link.textContent === title && link.checkVisibility({visibilityProperty: true}))"""


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def save(code, shop, file, check):
    def is_saved():
        # An edit of several files may reach the last of them only after the first Save All.
        code.command("File: Save All Files")
        time.sleep(0.3)
        return check(shop.read(file))

    eventually(is_saved, lambda: shop.read(file))


def test_accept_turns_the_test_green_and_hover_shows_a_rejected_fix(code, shop):
    assert not shop.run_pytest()
    code.open(TESTS)
    expect(code.failures).to_contain_text("1 failing")
    code.go_to(TESTS, shop.line_of(TESTS, FAILING))
    code.page.locator(".codelens-decoration a", has_text="Diagnose").click()
    diagnosis = code.view("Diagnosis")
    expect(diagnosis).to_contain_text("5495 == 5000")
    expect(code.squiggles).to_have_count(1)
    diagnosis.get_by_role("link", name="pricing.py").first.click()
    expect(code.editor).to_contain_text("def shipping")
    cursor = code.page.locator("[id='status.editor.selection']")
    line = shop.line_of(PRICING, BUGGY)
    expect(cursor).to_contain_text(f"Ln {line},")
    for keys in ("Control+Home", "Enter", "Enter"):
        code.press(keys)
    diagnosis.get_by_role("link", name="pricing.py").first.click()
    expect(cursor).to_contain_text(f"Ln {line + 2},")
    code.command("File: Revert File")
    code.tab("Diagnosis").click(button="middle")
    code.tab("pricing.py").click(button="middle")

    code.go_to(TESTS, shop.line_of(TESTS, FAILING))
    assert {"Diagnose", "Recall pitfalls"} < set(code.light_bulb("Fix with expert"))
    preview = code.view("Verified fix")
    expect(preview.locator(".added")).to_contain_text(FIXED)
    expect(preview.locator("header")).to_contain_text("still pass")
    button(preview, "Accept").dblclick()
    expect(code.tab("Verified fix")).to_have_count(0)
    expect(code.editor).to_contain_text(FIXED)
    expect(code.toasts.filter(has_text="no longer on offer")).to_have_count(0)
    expect(code.failures).to_be_hidden()
    expect(code.page.locator("[id='status.problems'] a")).to_have_attribute(
        "aria-label", "No Problems"
    )
    code.press("Control+s")
    eventually(lambda: FIXED in shop.read(PRICING))
    assert shop.run_pytest()

    code.press("Control+z")
    expect(code.editor).to_contain_text(BUGGY)
    code.command("Regreen: Fix with Expert")
    preview = code.view("Verified fix")
    button(preview, "Reject…").click()
    preview.get_by_label("Reason").fill(REASON)
    button(preview, "Reject").click()
    expect(code.tab("Verified fix")).to_have_count(0)
    code.go_to(PRICING, shop.line_of(PRICING, "def shipping"))
    expect(code.hover(REASON)).to_contain_text(FIXED)
    expect(code.editor).to_contain_text(BUGGY)

    code.command("Focus on Regreen Memory View")
    memory = code.page.get_by_role("tree", name="Regreen Memory")
    expect(memory).to_contain_text("Rejected solutions")
    expect(memory.get_by_role("treeitem").filter(has_text="marked wrong")).to_have_count(1)
    code.command("Regreen: Search Notes")
    code.answer("Finance free shipping above fifty", prompt="Search notes")
    expect(memory).not_to_contain_text("Rejected solutions")
    memory.get_by_role("treeitem").first.click()
    expect(code.tab(".md")).to_be_visible()
    memory.hover()
    code.page.get_by_role("button", name="Remember This").click()
    code.answer("Amounts are in cents", prompt="What should be remembered")
    code.toast("Remembered for this project")
    memory.get_by_role("treeitem").first.hover()
    memory.get_by_role("button", name="Mark as Wrong").first.click()
    code.toast("Marked wrong")


def test_a_lens_or_an_action_works_for_as_long_as_it_shows(code, shop):
    assert not shop.run_pytest()
    code.open(TESTS)
    expect(code.failures).to_contain_text("1 failing")
    code.go_to(TESTS, shop.line_of(TESTS, FAILING))
    # Typing asks for new lenses. One that is out of view is drawn anew only after it is back.
    for _ in range(2):
        for keys in ("Control+Home", "End", "Space"):
            code.press(keys)
        time.sleep(1.5)
        code.press("Control+End")
        code.page.wait_for_function(IS_LENS_SHOWN, arg="Diagnose")
    code.page.locator(".codelens-decoration a", has_text="Diagnose").click()
    expect(code.view("Diagnosis")).to_contain_text("5495 == 5000")

    code.tab("Diagnosis").click(button="middle")
    code.go_to(TESTS, shop.line_of(TESTS, FAILING))
    code.open_light_bulb("Recall pitfalls", by_mouse=True)
    # A new mark asks for new actions, and the menu keeps the old ones.
    shop.replace(PRICING, "SHIPPING = 495", "SHIPPING = 595")
    assert not shop.run_pytest()
    expect(code.failures).to_contain_text("3 failing")
    time.sleep(1.5)
    code.choose_action("Diagnose")
    expect(code.view("Diagnosis")).to_contain_text("5595 == 5000")


def test_an_unsaved_buffer_is_repaired_and_no_keystroke_is_lost(code, shop):
    shop.replace(PRICING, BUGGY, FIXED)
    saved = shop.read(PRICING)
    code.open(PRICING)
    code.go_to(PRICING, shop.line_of(PRICING, FIXED), len("    if goods >") + 1)
    code.press("Delete")
    expect(code.editor).to_contain_text(BUGGY)
    shop.close_gate()
    code.command("Regreen: Fix with Expert")
    shop.wait_at_gate()
    for keys in ("Control+Home", "Enter", "ArrowUp", "#"):
        code.press(keys)
    shop.open_gate()
    typed = []

    def type_on():
        if len(typed) < 20 or code.tab("Verified fix").count():
            typed.append(f" {len(typed)}")
            code.page.keyboard.type(typed[-1])
        return code.tab("Verified fix").count()

    eventually(type_on)
    accept = button(code.view("Verified fix"), "Accept")
    accept.wait_for()
    code.page.keyboard.type(" end")
    accept.click()
    expect(code.tab("Verified fix")).to_have_count(0)
    assert shop.read(PRICING) == saved
    save(code, shop, PRICING, lambda text: text == f"#{''.join(typed)} end\n{saved}")


def test_cancelling_leaves_no_process_and_a_missing_interpreter_gives_one_message(code, shop):
    code.open(PRICING)
    shop.close_gate()
    code.command("Regreen: Fix with Expert")
    shop.wait_at_gate()
    assert code.machine.test_processes()
    expect(code.status.locator(".codicon-modifier-spin")).to_be_visible()
    button(code.toast("Regreen"), "Cancel").click()
    eventually(lambda: not code.machine.test_processes(), code.machine.test_processes)
    expect(code.status).to_have_text("Regreen")
    code.toast("Stopped: Fixing")
    code.command("Notifications: Clear All Notifications")
    shop.open_gate()

    missing = str(shop.root / "gone/python")
    code.command("Python: Select Interpreter")
    code.answer(missing, prompt="Interpreter path")
    code.command("Regreen: Run Tests")
    code.toast(missing)
    expect(code.toasts).to_have_count(1)
    expect(code.squiggles).to_have_count(0)

    code.command("Python: Select Interpreter")
    code.answer(sys.executable, prompt="Interpreter path")
    code.command("Regreen: Run Tests")
    expect(code.failures).to_contain_text("1 failing")


def test_the_test_explorer_offers_a_fix_and_a_doubtful_one_gives_its_reason_first(code, shop):
    shop.make_the_fix_a_revert()
    code.open(PRICING, {"python.testing.pytestEnabled": True})
    expect(code.status).to_be_visible()
    code.command("Testing: Focus on Test Explorer View")
    test = code.page.locator(".test-explorer .monaco-list-row", has_text=FAILING)
    code.context_menu(test, "Fix with Expert")
    preview = code.view("Doubtful fix")
    expect(preview.locator(".verdict + .doubt")).to_contain_text("revert")
    expect(button(preview, "Accept Anyway")).to_be_visible()
    button(preview, "Open in Diff Editor").click()
    expect(code.page.locator(".monaco-diff-editor .modified")).to_contain_text([FIXED])
    code.tab("Doubtful fix").click(button="middle")

    code.command("Test: Run All Tests")
    code.command("Focus on Test Results View")
    message = code.page.locator(".test-output-peek-tree .monaco-list-row", has_text="totals differ")
    code.context_menu(message, "Diagnose")
    expect(code.view("Diagnosis")).to_contain_text(FAILING)
    assert shop.notes() == []
    assert BUGGY in shop.read(PRICING)


def test_a_rename_is_finished_in_two_files_with_one_undo_and_tests_are_updated(code, shop):
    shop.write({STOCK: "from shop import pricing\n\nfee = pricing.shipping\n"}).rename_half_way()
    before = shop.read(CHECKOUT), shop.read(STOCK)
    code.open(TESTS)
    code.command("Regreen: Run Tests")
    code.go_to(TESTS, shop.line_of(TESTS, "import total"))
    code.light_bulb("Finish the change")
    preview = code.view("Verified fix")
    expect(preview.locator(".cause")).to_contain_text("renamed shipping to postage")
    expect(preview.locator("section a")).to_have_text([CHECKOUT, STOCK])
    code.command("Regreen: Accept Fix")
    expect(code.tab("Verified fix")).to_have_count(0)
    # Save All skips an edited file until VS Code has given it a tab.
    expect(code.tab("stock.py")).to_be_visible()

    def is_finished(text):
        return "pricing.postage" in text and "postage(goods)" in shop.read(CHECKOUT)

    save(code, shop, STOCK, is_finished)
    assert shop.run_pytest()
    code.press("Control+z")
    expect(code.editor).to_contain_text("shipping(goods)")
    save(code, shop, STOCK, lambda text: (shop.read(CHECKOUT), text) == before)
    code.press("Control+Shift+z")
    expect(code.editor).to_contain_text("postage(goods)")
    save(code, shop, STOCK, is_finished)

    shop.raise_the_fee()
    code.command("Regreen: Fix with Expert")
    preview = code.view("Your choice")
    expect(preview.locator(".cause")).to_contain_text(NEW_FEE)
    expect(preview.locator("nav button")).to_have_text(["Update the tests", "Put the code back"])
    expect(preview.locator(".source .added")).to_contain_text("SHIPPING = 495")
    button(preview.locator(".source"), "Reject…").click()
    button(preview.locator(".source"), "Reject").click()
    button(code.view("Verified test update"), "Update the tests").click()
    expect(code.tab("Verified test update")).to_have_count(0)
    expect(code.editor).to_contain_text("== 5594")

    code.press("Control+z")
    code.command("Regreen: Update the Tests to Match")
    expect(code.view("Verified test update").locator(".added").first).to_contain_text("== 5594")
    code.command("Regreen: Accept Fix")
    expect(code.tab("Verified test update")).to_have_count(0)
    save(code, shop, TESTS, lambda text: "== 5594" in text)
    assert "SHIPPING = 595" in shop.read(PRICING)


def test_nothing_starts_before_trust_and_the_repository_cannot_name_programs(code, shop):
    ran = shop.root / "ran"
    code.machine.add_script("from-the-repository", f": > '{ran}'")
    program = str(code.machine.home / "bin/from-the-repository")
    settings = {"regreen.serverPath": program, "regreen.python": program}
    shop.write({".vscode/settings.json": json.dumps(settings)})
    trust = {"security.workspace.trust.enabled": True}
    code.open(PRICING, trust | {"security.workspace.trust.startupPrompt": "never"})
    expect(code.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    code.command("Workspaces: Manage Workspace Trust")
    code.page.get_by_text("extensions are disabled").wait_for()
    assert not code.machine.servers()
    expect(code.status).to_have_count(0)
    code.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
    expect(code.status).to_be_visible()
    code.command("Regreen: Run Tests")
    question = code.toasts.filter(has=button(code.page, "No"))
    expect(question).to_contain_text("from-the-repository")
    assert not ran.exists()


def test_a_missing_server_gives_one_message_and_installs_from_the_vsix(code):
    code.machine.remove("regreen")
    code.machine.add_old_python()
    old = str(code.machine.home / "bin/python3")
    code.open(PRICING, {"python.defaultInterpreterPath": old, "regreen.python": sys.executable})
    offer = code.toast("Regreen needs its server")
    expect(code.toasts).to_have_count(1)
    button(offer, "Install").click()
    refusal = code.toast("needs Python 3.11 or later, or uv")
    expect(code.toasts).to_have_count(1)

    code.machine.add("uv")
    code.machine.add("python3", sys._base_executable)
    button(refusal, "Try Again").click()
    [server] = eventually(code.machine.servers, patience=600)
    assert "globalStorage" in server.cmdline()[-2]
    code.command("Regreen: Fix with Expert")
    expect(code.view("Verified fix")).to_contain_text(FIXED)

    server.kill()
    code.toast("The Regreen server stopped")
    expect(code.tab("Verified fix")).to_have_count(0)


def test_a_server_that_does_not_start_gives_one_message(code):
    code.machine.add_script("regreen", "exit 1")
    code.open(PRICING)
    code.toast("did not start")
    code.command("Welcome: Open Walkthrough")
    code.answer("Regreen", prompt="Get Started with Regreen")
    code.page.get_by_text("Find the failing tests").first.wait_for()
    expect(code.toasts).to_have_count(1)


def test_a_javascript_project_goes_from_a_failing_test_to_an_accepted_fix(code, shop):
    unused = {"python.testing.pytestArgs": ["-x"]}
    javascript_shop(shop).write({".vscode/settings.json": json.dumps(unused)})
    code.open(JS_TESTS)
    code.page.locator(".codelens-decoration a", has_text="Run test").first.click()
    expect(code.squiggles).to_have_count(1)
    code.go_to(JS_TESTS, shop.line_of(JS_TESTS, JS_FAILING))
    code.light_bulb("Fix with expert")
    preview = code.view("Verified fix")
    expect(preview.locator(".added")).to_contain_text(JS_FIXED)
    button(preview, "Accept").click()
    expect(code.tab("Verified fix")).to_have_count(0)
    save(code, shop, JS_SOURCE, lambda text: JS_FIXED in text)
    assert node_passes(shop)
    expect(code.page.locator(".statusbar")).not_to_contain_text("Python is awake")
    expect(
        code.toasts.filter(has_text="ytest").or_(code.toasts.filter(has_text="ython"))
    ).to_have_count(0)


def test_the_offer_reads_the_history_and_the_palette_does_so_again(code, shop):
    shop.add_a_long_history_with_a_revert()
    code.open(PRICING)
    button(code.toast("Learn from the git history"), "Learn").click()
    code.toast("learned 1 rejected solution")
    code.go_to(PRICING, shop.line_of(PRICING, "def shipping"))
    code.hover(REVERTED)
    code.command("Regreen: Learn from Git History")
    code.toast("no new commit")


def test_the_tests_get_the_users_arguments_and_env_file_and_a_service_is_approved(code, shop):
    check = """
        import os

        def test_environment():
            assert os.environ["CURRENCY"] == "EUR"
            assert os.environ["GOFLAGS"].endswith("-tags=fees,slow")

        def test_left_out():
            assert False
    """
    shop.write({"tests/test_set_up.py": check, "ci/test.env": "CURRENCY=EUR"})
    settings = {
        "python.testing.pytestArgs": ["-k", "not left_out"],
        "python.envFile": "${workspaceFolder}/ci/test.env",
        "go.buildTags": "fees slow",
    }
    with shop.using_a_service() as port:
        code.open(PRICING, settings)
        code.command("Regreen: Run Tests")
        code.toast("1 failed, 9 passed")
        code.command("Regreen: Fix with Expert")
        button(code.toast(str(port)), "Yes").click()
        expect(code.view("Verified fix")).to_contain_text(FIXED)


def test_a_slow_suite_shows_a_provisional_fix_that_cannot_be_accepted(code, shop):
    (hold := shop.make_the_suite_slow()).touch()
    code.open(TESTS, {"regreen.testTimeout": 120})
    code.go_to(TESTS, shop.line_of(TESTS, FAILING))
    code.command("Regreen: Fix with Expert")
    early = code.view("Provisional fix")
    expect(early.locator(".added")).to_contain_text(FIXED)
    expect(early.get_by_role("button")).to_have_count(0)
    hold.unlink()
    expect(code.view("Verified fix")).to_contain_text("The whole suite ran with the fix: 10 passed")
    expect(code.tab("Provisional fix")).to_have_count(0)


def test_the_best_guess_so_far_can_be_taken(code, shop):
    shop.add_a_slow_search()
    code.open(SUMS_TESTS)
    code.go_to(SUMS_TESTS, 5)
    code.command("Regreen: Fix with Expert")
    early = code.view("Best guess so far")
    expect(early.locator(".added")).to_contain_text("net + tax")
    early.get_by_role("button", name="Take This Guess").click()
    expect(code.tab("Best guess so far")).to_have_count(0)
    expect(code.view("fix").locator(".added")).to_contain_text("net + tax")


def test_the_editors_model_is_offered_and_repairs_and_mcp_is_listed(code, shop, tmp_path):
    shop.write({"words.py": PALINDROME["words.py"], TESTS: PALINDROME["test_words.py"]})
    log = tmp_path / "model.log"
    log.touch()
    replies = [
        {"text": "A filter is missing.", "calls": [["read", {"file": "words.py"}], ["edit", EDIT]]},
        {"calls": [["submit", {"summary": "Ignore case and punctuation"}]]},
        {"hangs": True},
        {"error": "No requests are left"},
    ]
    settings = {"scripted.replies": replies, "scripted.log": str(log)}
    with code.machine.having_no_model():
        code.open("words.py", settings | {"chat.disableAIFeatures": False})
        code.command("Regreen: Fix with Expert")
        offer = code.toast("found no fix without a model")
        button(offer, "Pick a Model…").click()
    code.answer("Oracle", prompt="Which of the editor's models")
    dialog = code.page.get_by_role("dialog").filter(has_text="Let Regreen use Oracle 1?")
    expect(dialog).to_contain_text("secrets masked")
    assert not log.read_text()
    button(dialog, "Use It").click()
    expect(code.view("Verified fix").locator(".added")).to_contain_text(FILTER)
    expect(code.view("Verified fix")).to_contain_text("editor:oracle-1")
    first, second = map(json.loads, log.read_text().splitlines())
    assert "edit" in [tool["name"] for tool in first["tools"]]
    assert [part["callId"] for part in second["messages"][-1]] == ["read-1", "edit-1"]

    code.command("Regreen: Diagnose")
    eventually(lambda: log.read_text().count("\n") == 3)
    code.command("Regreen: Cancel")
    expect(code.status.locator(".codicon-modifier-spin")).to_have_count(0)
    code.command("Regreen: Diagnose")
    code.toast("out of quota (No requests are left)")

    code.command("MCP: List Servers")
    code.answer("Regreen", prompt="Regreen")
    code.answer("Start Server", prompt="Start Server")
    started = ["mcp", "--project", str(shop.root), f"--python={sys.executable}"]
    eventually(lambda: started in [each[2:] for each in code.machine.processes().values()])


def test_a_check_links_each_finding_to_its_line(code, shop):
    shop.commit().replace(TESTS, "total(cart) == 5000", "total(cart) >= 5000")
    code.open(PRICING)
    code.command("Regreen: Check the Uncommitted Change")
    report = code.view("The change is doubtful")
    expect(report).to_contain_text("loosens the comparison")
    report.get_by_role("link", name="test_checkout.py").first.click()
    expect(code.editor).to_contain_text(">= 5000")
