"""The live loop in both editors: from the question to a save, its marks and the prepared edit."""

from playwright.sync_api import expect

from tests.editors.shop import BUGGY, FAILING, FIXED, PRICING, TESTS

QUESTION = "on each save?"
BROKE = f"This edit broke {FAILING}"
VALUES = "goods = 5000"


def break_it_in_neovim(nvim, shop, **options):
    shop.replace(PRICING, BUGGY, FIXED)
    shop.commit()
    nvim.start(PRICING, on_save="nil", **options)
    nvim.command("Regreen test")
    nvim.see(QUESTION)
    nvim.keys("1<CR>")
    nvim.wait(lambda: nvim.lua("require('regreen').status()"))
    nvim.wait(lambda: not nvim.lua("require('regreen').status()"))
    nvim.command(f"%s/{FIXED}/{BUGGY}/ | write")
    nvim.wait(lambda: any(BROKE in message for message in nvim.diagnostics()))
    nvim.see(f"{BUGGY}: ◂ {VALUES}")
    nvim.wait(lambda: nvim.lua("require('regreen').status()") == "1 failing")


def break_it_in_vscode(code, shop, settings=None, **display):
    shop.replace(PRICING, BUGGY, FIXED)
    shop.commit()
    code.open(PRICING, {"regreen.testOnSave": None} | (settings or {}), **display)
    spinner = code.status.locator(".codicon-modifier-spin")
    code.command("Regreen: Run Tests")
    code.toast(QUESTION).get_by_role("button", name="Yes").click()
    code.command("Notifications: Clear All Notifications")
    code.go_to(PRICING, shop.line_of(PRICING, FIXED), len("    if goods >") + 1)
    expect(spinner).to_have_count(0)
    code.press("Delete")
    code.press("Control+s")
    expect(code.failures).to_have_text("1 failing")
    expect(code.squiggles).to_have_count(1)
    expect(code.editor).to_contain_text(VALUES)
    expect(spinner).to_have_count(0)


def test_neovim_shows_what_a_save_broke(nvim, shop):
    break_it_in_neovim(nvim, shop)
    assert not nvim.lua("vim.lsp.inlay_hint.is_enabled({ bufnr = 0 })")
    nvim.hover("Passes:")

    nvim.keys("0")
    nvim.command(r'execute "normal \<Plug>(regreen-next)"')
    nvim.wait(lambda: nvim.lua("vim.api.nvim_get_current_line()").endswith("total(cart) == 5000"))
    nvim.see("== 5000 ◂ 5495 == 5000")
    nvim.keys("gra")
    nvim.see(">=")
    nvim.keys("1<CR>")
    nvim.see("2. Put the code back")
    nvim.command("Regreen accept source")
    nvim.wait(lambda: FIXED in nvim.buffer(PRICING) and not nvim.diagnostics())
    nvim.wait(lambda: "◂" not in nvim.screen.text())
    nvim.command("Regreen onsave off")
    nvim.see("do not run on each save")


def test_vscode_shows_what_a_save_broke(code, shop):
    break_it_in_vscode(code, shop)
    expect(code.hover(BROKE)).to_contain_text("Passes:")
    expect(code.toasts).to_have_count(0)

    code.failures.click()
    expect(code.page.locator(".statusbar")).to_contain_text(
        f"Ln {shop.line_of(TESTS, 'total(cart) == 5000')},"
    )
    code.light_bulb(">=")
    code.view("Your choice").get_by_role("button", name="Put the code back").first.click()
    expect(code.editor).to_contain_text(FIXED)
    expect(code.failures).to_be_hidden()
    expect(code.editor).not_to_contain_text(VALUES)
