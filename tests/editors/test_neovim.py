from tests.editors.neovim import ENABLE
from tests.editors.shop import (
    BUGGY,
    CHECKOUT,
    FAILING,
    FIXED,
    JS_BUGGY,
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
    TOOLS,
    javascript_shop,
    node_passes,
)

PYRIGHT = f"""
vim.lsp.config("pyright", {{
  cmd = {{ {str(TOOLS / "pyright/bin/pyright-langserver")!r}, "--stdio" }},
  filetypes = {{ "python" }},
  root_markers = {{ "pytest.ini" }},
  handlers = {{ ["textDocument/publishDiagnostics"] = function() end }},
}})
vim.lsp.enable("pyright")
"""


def fix(nvim, heading="Verified fix"):
    nvim.command("Regreen fix")
    nvim.see(heading)


def test_accept_turns_the_test_green_and_hover_shows_a_rejected_fix(nvim, shop):
    nvim.start(TESTS, config=ENABLE + PYRIGHT)
    nvim.keys(f"/{FAILING}<CR>")
    nvim.command("Regreen test")
    nvim.wait(lambda: any("5495 == 5000" in message for message in nvim.diagnostics()))
    nvim.wait(lambda: nvim.lua("require('regreen').status()") == "1 failing")

    fix(nvim)
    nvim.see(f"+    if {FIXED}:")
    nvim.see("still pass")
    assert nvim.lua("vim.fn.bufname(vim.fn.getqflist()[1].bufnr)").endswith(PRICING)
    nvim.keys("ga")
    nvim.wait(lambda: FIXED in nvim.buffer("%") and not nvim.diagnostics())
    assert "Verified fix" not in nvim.screen.text()
    nvim.command("write")
    nvim.wait(lambda: FIXED in shop.read(PRICING))
    assert shop.run_pytest()

    nvim.keys("u")
    nvim.wait(lambda: BUGGY in nvim.buffer(PRICING))
    fix(nvim)
    nvim.keys("gr")
    nvim.see("Why is it wrong?")
    nvim.keys(f"{REASON}<CR>")
    nvim.wait(lambda: any(REASON in note for note in shop.notes()))
    nvim.wait(lambda: nvim.buffer("%") == nvim.buffer(PRICING))
    assert BUGGY in nvim.buffer(PRICING)

    nvim.keys("gg/def shipping<CR>w")
    nvim.hover(REASON)
    nvim.see(FIXED)
    nvim.see("(function) def shipping")


def test_an_unsaved_buffer_is_repaired_and_no_keystroke_is_lost(nvim, shop):
    shop.replace(PRICING, BUGGY, FIXED)
    saved = shop.read(PRICING)
    nvim.start(PRICING)
    nvim.command(f"%s/{FIXED}/{BUGGY}/")
    shop.close_gate()
    nvim.command("Regreen fix")
    shop.wait_at_gate()
    nvim.see("Regreen: ")
    nvim.keys("ggO#")
    shop.open_gate()
    typed = []

    def type_on():
        # Each of these would do something in the preview, or answer a prompt.
        if len(typed) < 20 or "Verified fix" in nvim.screen.text():
            typed.append(" ga q")
            nvim.keys(typed[-1])
        return "Verified fix" in nvim.screen.text()

    nvim.wait(type_on)
    nvim.keys(" end<Esc>")
    nvim.command("Regreen accept")
    nvim.wait(lambda: FIXED in nvim.buffer(PRICING))
    assert nvim.buffer(PRICING) == f"#{''.join(typed)} end\n{saved}"
    assert shop.read(PRICING) == saved


def test_cancelling_leaves_no_process(nvim, shop):
    nvim.start(TESTS)
    shop.close_gate()
    nvim.command("Regreen fix")
    shop.wait_at_gate()
    assert nvim.machine.test_processes()
    nvim.command("Regreen cancel")
    nvim.wait(lambda: not nvim.machine.test_processes())
    nvim.wait(lambda: nvim.lua("require('regreen').status()") == "")
    nvim.command("Regreen status")
    nvim.see("model none. Idle.")


def test_a_doubtful_fix_gives_its_reason_first_and_closing_it_stores_nothing(nvim, shop):
    shop.make_the_fix_a_revert()
    nvim.start(PRICING)
    fix(nvim, "Doubtful fix")
    cause, doubt, *_ = nvim.buffer("%").splitlines()
    assert "you changed `shipping`" in cause and "revert" in doubt
    nvim.keys("q")
    nvim.wait(lambda: "Doubtful fix" not in nvim.screen.text())
    nvim.command("Regreen preview")
    nvim.see("Doubtful fix")
    assert shop.notes() == []
    assert BUGGY in nvim.buffer(PRICING)


def test_a_rename_is_finished_and_outdated_tests_are_updated(nvim, shop):
    shop.rename_half_way()
    nvim.start(TESTS)
    nvim.command("Regreen test")
    nvim.wait(lambda: any("renamed `shipping`" in message for message in nvim.diagnostics()))
    nvim.wait(lambda: nvim.lua("require('regreen').status()") == "1 failing")
    nvim.command(f"{nvim.lua('vim.diagnostic.get(0)[1].lnum') + 1}")
    nvim.keys("gra")
    nvim.see("1: Finish the change")
    nvim.keys("1<CR>")
    nvim.see("Verified fix")
    assert "renamed `shipping`" in nvim.buffer("regreen://fix").splitlines()[0]
    nvim.command("Regreen accept")
    nvim.wait(lambda: "postage(goods)" in nvim.buffer(CHECKOUT) and not nvim.diagnostics())
    nvim.command("wall | %bdelete")
    nvim.wait(lambda: "postage(goods)" in shop.read(CHECKOUT))

    shop.raise_the_fee()
    nvim.command(f"edit {TESTS}")
    fix(nvim, "Your choice")
    preview = nvim.buffer("regreen://fix")
    assert NEW_FEE in preview and "1. Update the tests" in preview and "== 5594" in preview
    assert "2. Put the code back" in preview and "+SHIPPING = 495" in preview
    nvim.keys("g1")
    nvim.wait(lambda: "== 5594" in nvim.buffer(TESTS) and not nvim.diagnostics())
    nvim.keys("ugg")
    nvim.command("Regreen update")
    nvim.see("Verified test update")
    nvim.keys("ga")
    nvim.wait(lambda: "== 5594" in nvim.buffer(TESTS))
    nvim.command("wall")
    nvim.wait(lambda: "== 5594" in shop.read(TESTS))
    assert "SHIPPING = 595" in shop.read(PRICING) and shop.run_pytest()


def test_a_fix_in_two_files(nvim, shop):
    shop.add_a_bug_in_another_file()
    nvim.start(PRICING)
    fix(nvim)
    assert f"{PRICING}:" in nvim.buffer("%") and f"{STOCK}:" in nvim.buffer("%")
    nvim.keys("ga")
    nvim.wait(lambda: "stock - sold" in nvim.buffer(STOCK))
    nvim.command("wall")
    nvim.wait(lambda: FIXED in shop.read(PRICING) and "stock - sold" in shop.read(STOCK))
    assert shop.run_pytest()


def test_diagnose_remember_and_recall(nvim, shop):
    mapping = "\nvim.keymap.set('n', ',d', '<Plug>(regreen-diagnose)')"
    nvim.start(TESTS, config=ENABLE + mapping)
    nvim.keys(f"/{FAILING}<CR>,d")
    nvim.see("Diagnosis")
    assert "file:" not in nvim.screen.text()
    nvim.keys(r"/### 1.*\zspricing.py:<CR><CR>")
    nvim.wait(lambda: nvim.lua("vim.fn.expand('%:.')") == PRICING)
    assert nvim.lua("vim.fn.line('.')") == nvim.lua("vim.fn.getqflist()[1].lnum")

    meant = nvim.lua("vim.fn.getline('.')")
    nvim.keys("ggO# One<CR><Esc><C-w>j<CR>")
    nvim.wait(lambda: nvim.lua("vim.fn.getline('.')") == meant)

    nvim.command("Regreen remember")
    nvim.wait(lambda: nvim.lua("vim.fn.mode()") == "c" and nvim.lua("vim.fn.getcmdtype()") == "@")
    nvim.keys("Amounts are in cents [not euros]<CR>")
    nvim.wait(shop.notes)
    nvim.command("Regreen recall")
    nvim.see("Recalled notes")
    nvim.see("Amounts are in cents [not euros]")


def test_a_check_puts_its_findings_in_the_quickfix_list(nvim, shop):
    shop.commit().replace(TESTS, "total(cart) == 5000", "total(cart) >= 5000")
    nvim.start(TESTS)
    nvim.command("Regreen check")
    nvim.see("The change is doubtful")
    assert nvim.lua("vim.fn.getqflist()[1].lnum") == shop.line_of(TESTS, ">= 5000")


def test_a_missing_interpreter_gives_one_message(nvim, shop):
    missing = str(shop.root / "gone/python")
    nvim.start(TESTS, python=missing, size=(400, 40))
    nvim.command("Regreen fix")
    nvim.see(missing)
    nvim.keys("<Esc>")
    assert nvim.messages().count("Regreen") == 1
    assert nvim.diagnostics() == []
    nvim.command("checkhealth regreen")
    nvim.wait(lambda: "ERROR" in nvim.buffer("%") and missing in nvim.buffer("%"))


def test_a_killed_server_starts_again_with_the_unsaved_text(nvim, shop):
    nvim.start(PRICING)
    nvim.command(f"%s/{BUGGY}/{FIXED}/")
    nvim.wait_until_attached()
    nvim.machine.servers()[0].kill()
    nvim.wait(lambda: nvim.is_prompting() or not nvim.lua("#vim.lsp.get_clients()"))
    nvim.keys("<Esc>")
    nvim.command("Regreen test")
    nvim.see("9 passed")


def test_a_javascript_project_goes_from_a_failing_test_to_an_accepted_fix(nvim, shop):
    assert not node_passes(javascript_shop(shop))
    nvim.start(JS_TESTS, python="")
    nvim.keys(f"/{JS_FAILING}<CR>")
    nvim.command("Regreen test")
    nvim.wait(lambda: any("495 !== 0" in message for message in nvim.diagnostics()))
    assert nvim.lua("vim.diagnostic.get(0)[1].lnum") + 1 == shop.line_of(JS_TESTS, "shipping(5000)")

    fix(nvim)
    nvim.keys("ga")
    nvim.wait(lambda: JS_FIXED in nvim.buffer("%") and not nvim.diagnostics())
    nvim.command("write")
    nvim.wait(lambda: JS_FIXED in shop.read(JS_SOURCE))
    assert node_passes(shop)

    nvim.keys("u")
    nvim.wait(lambda: JS_BUGGY in nvim.buffer(JS_SOURCE))
    fix(nvim)
    nvim.command(f"Regreen reject {REASON}")
    nvim.wait(lambda: nvim.buffer("%") == nvim.buffer(JS_SOURCE))
    nvim.keys("gg/shipping(<CR>l")
    nvim.hover(REASON)

    nvim.keys("<Esc>")
    nvim.command("checkhealth regreen")
    nvim.wait(lambda: "Model: " in nvim.buffer("%"))
    assert "ERROR" not in nvim.buffer("%") and "Python" not in nvim.buffer("%")


def test_the_offer_to_read_the_history_waits_for_typing_and_the_command_reads_it(nvim, shop):
    shop.add_a_long_history_with_a_revert()
    nvim.start(PRICING, flags=["-c", "startinsert"])
    nvim.wait(lambda: any(nvim.machine.home.rglob("history-offered")))
    nvim.keys("# 1<CR><Esc>")
    nvim.see("Learn from the git history")
    nvim.keys("2<CR>")
    nvim.wait(lambda: not nvim.is_prompting())
    nvim.command("Regreen learn")
    nvim.see("learned 1 rejected solution")
    assert nvim.buffer(PRICING).startswith("# 1\n")
    nvim.keys("gg/def shipping<CR>w")
    nvim.hover(REVERTED)


def test_a_service_is_approved_and_a_slow_suite_shows_a_provisional_fix(nvim, shop):
    (hold := shop.make_the_suite_slow()).touch()
    with shop.using_a_service() as port:
        nvim.start(TESTS)
        nvim.command(f"Regreen fix {TESTS}::{FAILING}")
        nvim.see("1: Yes")
        assert str(port) in nvim.screen.text().replace("\n", "")
        nvim.keys("1<CR>")
        nvim.see("Provisional fix, not verified yet")
        nvim.see(f"+    if {FIXED}:")
        hold.unlink()
        nvim.see("Verified fix")
        assert "not verified yet" not in nvim.screen.text()


def test_the_best_guess_so_far_can_be_taken(nvim, shop):
    shop.add_a_slow_search()
    nvim.start(SUMS_TESTS)
    nvim.command(f"Regreen fix {SUMS_TESTS}")
    nvim.see("Best guess so far, not verified yet")
    nvim.see("ga take it now")
    nvim.command("Regreen take")
    nvim.see("ga accept")
    assert "+    gross = net + tax" in nvim.screen.text()
