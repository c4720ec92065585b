"""Makes pictures of every page, to look at. Run it with `make web-screenshots`."""

from playwright.sync_api import expect

from tests.editors.shop import REPOSITORY

LOOKS = {"light": ("light", 1200), "dark": ("dark", 1200), "narrow": ("light", 390)}


def test_take_the_pictures(page, served):
    page.goto("./diagnose")
    page.get_by_role("button", name="Diagnose").click()
    page.screenshot(path=REPOSITORY / "dist/screenshots/waiting.png")
    expect(page.get_by_role("heading", name="Root cause")).to_be_visible()
    for name, path in (served.places | {"diagnosis": page.url, "missing": "./notes/x"}).items():
        page.goto(path)
        for look, (scheme, width) in LOOKS.items():
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 400})
            page.screenshot(path=REPOSITORY / f"dist/screenshots/{name}-{look}.png", full_page=True)

    page.set_viewport_size({"width": 1000, "height": 705})
    page.goto(served.places["run"])
    page.screenshot(path=REPOSITORY / "docs/images/web-run.png")
