"""Makes the pictures in docs/images. Run it with `make screenshots`."""

from playwright.sync_api import expect

from tests.editors.shop import BUGGY, FAILING, FIXED, PRICING, REASON, REPOSITORY, TESTS

IMAGES = REPOSITORY / "docs/images"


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
