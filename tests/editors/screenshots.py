"""Makes the pictures in docs/images. Run it with `make screenshots`."""

from playwright.sync_api import expect

from tests.editors.neovim import ENABLE
from tests.editors.shop import BUGGY, FAILING, FIXED, PRICING, REASON, REPOSITORY, TESTS
from tests.editors.test_live import BROKE, break_it_in_neovim, break_it_in_vscode
from tests.editors.vscode import chromium

IMAGES = REPOSITORY / "docs/images"


# It comes first, since Neovim's client can't run while VS Code's browser is open.
def test_take_the_picture_of_the_live_loop_in_neovim(nvim, shop):
    config = f"""{ENABLE}
        vim.o.number, vim.o.wrap, vim.o.termguicolors = true, false, true
        vim.o.statusline = "%t%=%{{v:lua.require'regreen'.status()}} "
        vim.diagnostic.config({{ virtual_lines = {{ current_line = true }} }})
    """
    break_it_in_neovim(nvim, shop, config=config, size=(130, 22))
    nvim.command(f"below 7split {TESTS} | normal Gzb")
    nvim.see("◂ 5495 == 5000")
    nvim.keys("<C-w>kzz:<Esc>")
    nvim.wait(lambda: BROKE in (text := nvim.screen.text()) and "you changed" in text)
    drawn = nvim.screen.html()
    with chromium() as browser:
        page = browser.new_page(device_scale_factor=1.5)
        page.set_content(drawn)
        page.locator("pre").screenshot(path=IMAGES / "neovim-live.png")


def test_take_the_picture_of_the_live_loop(code, shop):
    display = {"viewport": {"width": 1200, "height": 470}, "device_scale_factor": 1.5}
    break_it_in_vscode(code, shop, {"editor.stickyScroll.enabled": False}, **display)
    code.command("View: Toggle Primary Side Bar Visibility")
    code.hover(BROKE)
    code.page.screenshot(path=IMAGES / "vscode-live.png", animations="disabled")


def test_take_the_pictures(code, shop):
    (shop.root / "tests/conftest.py").unlink()
    tests = shop.read(TESTS)
    shop.write({TESTS: tests.rpartition("def test_")[0]}).commit().write({TESTS: tests})
    display = {"viewport": {"width": 1200, "height": 520}, "device_scale_factor": 1.5}
    code.open(TESTS, {"editor.stickyScroll.enabled": False}, **display)
    code.command("View: Toggle Primary Side Bar Visibility")
    code.go_to(TESTS, shop.line_of(TESTS, FAILING))
    code.light_bulb("Fix with expert")
    preview = code.view("Verified fix")
    expect(preview.locator(".added")).to_be_visible()
    expect(code.toasts).to_have_count(0)
    code.page.screenshot(path=IMAGES / "vscode-fix.png")

    preview.get_by_role("button", name="Reject…").click()
    preview.get_by_label("Reason").fill(REASON)
    code.press("Enter")
    expect(code.tab("Verified fix")).to_have_count(0)
    code.go_to(PRICING, shop.line_of(PRICING, "def shipping"))
    code.hover(REASON)
    code.page.screenshot(path=IMAGES / "vscode-hover.png", animations="disabled")


def test_take_the_picture_of_a_choice(code, shop):
    shop.replace(PRICING, BUGGY, FIXED)
    shop.replace(TESTS, '"FRIEND") == 4995', '"FRIEND") > 4500')
    shop.raise_the_fee()
    display = {"viewport": {"width": 1200, "height": 960}, "device_scale_factor": 1.5}
    code.open(TESTS, {"editor.stickyScroll.enabled": False}, **display)
    code.command("View: Toggle Primary Side Bar Visibility")
    code.go_to(TESTS, shop.line_of(TESTS, "test_small_order"))
    code.command("Regreen: Fix with Expert")
    expect(code.view("Your choice").locator("nav")).to_be_visible()
    expect(code.toasts).to_have_count(0)
    code.page.screenshot(path=IMAGES / "vscode-choice.png")
