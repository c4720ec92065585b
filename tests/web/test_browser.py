"""`regreen web` in Chromium, as a person uses it. The tests share one project."""

import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from tests.server.shop import BODY, FAILING, MARKUP
from tests.serving import serving


def titles(page):
    return page.locator(".rows div > a")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def search(page, words):
    page.get_by_role("link", name="Notes", exact=True).click()
    page.get_by_label("Search the notes").fill(words)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("q="))


def test_it_is_for_this_machines_user_alone(browser, page, served):
    assert page.url == served.top
    port = urlsplit(served.origin).port
    sockets = [each for child in psutil.Process().children() for each in child.net_connections()]
    listening = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
    assert [place.ip for place in listening if place.port == port] == ["127.0.0.1"]
    with browser.new_context() as context:
        stranger = context.new_page()
        assert stranger.goto(served.origin).status == 403
        expect(stranger.locator("body")).to_contain_text("The token is missing")


def test_another_server_on_this_machine_learns_nothing_that_lets_it_in(browser, served):
    heard = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(b"<h1>Another server</h1>")

    other = ThreadingHTTPServer(("127.0.0.1", 0), Listener)
    with serving(other), browser.new_context() as context:
        page = context.new_page()
        page.goto(served.address)
        # As a link on one of our pages would, which may also give the page's address away.
        page.evaluate(f"location = 'http://127.0.0.1:{other.server_port}/notes/x'")
        expect(page.get_by_role("heading")).to_have_text("Another server")
        assert page.evaluate("document.cookie + document.referrer") == ""
        assert page.goto(served.top).status == 200
    for secret in ("cookie", served.address.partition("token=")[2], urlsplit(served.top).path):
        assert heard and secret.lower() not in "".join(heard).lower()


def test_every_page_fits_a_phone_and_follows_the_colour_scheme(page, served):
    page.set_viewport_size({"width": 390, "height": 700})
    for path in served.places.values():
        assert page.goto(path).status == 200
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
    for scheme, colour in (("light", "rgb(246, 247, 246)"), ("dark", "rgb(18, 22, 20)")):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_css("background-color", colour)


def test_confirming_an_assistants_case_moves_it_into_the_repository(page, served):
    def shared():
        return list((served.root / ".regreen/notes").glob("a-list-of-coupons*"))

    page.get_by_label("State").select_option("to review")
    press(page, "Search")
    expect(titles(page)).to_have_count(2)
    page.get_by_role("link", name="A list of coupons crashes checkout").click()
    assert not shared()
    press(page, "Correct")
    expect(page.get_by_role("status")).to_have_text("Marked correct.")
    assert shared()


def test_a_link_that_is_made_shows_in_the_graph(page):
    search(page, "why does an item make two lines")
    page.get_by_role("link", name="Adding an item twice").click()
    expect(page.locator(".above .mark")).to_have_text(["disputed", "stale"])
    page.get_by_label("Find a note to link").fill("whole cents")
    press(page, "Find")
    page.get_by_label("This note").select_option("caused_by")
    page.get_by_label("Prices are whole cents").check()
    press(page, "Link")
    page.get_by_role("link", name="Show the graph").click()
    expect(page.locator(".node")).to_have_count(3)
    assert sorted(page.locator(".label").all_text_contents()) == ["caused by", "superseded by"]
    page.locator(".node", has_text="Prices are whole cents").click()
    row = page.get_by_role("listitem").filter(has_text="Adding an item twice")
    expect(row).to_contain_text("causes")
    row.get_by_role("button", name="Unlink").click()
    expect(page.get_by_role("status")).to_have_text("The link is gone.")
    expect(row).to_have_count(0)


def test_a_notes_text_stays_text(page, served):
    note = f"---\nkind: pitfall\n---\n# {MARKUP}\n\n{BODY}"
    (served.root / ".regreen/notes/markup.md").write_text(note, encoding="utf-8")
    search(page, "onerror")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("article p").first).to_have_text(MARKUP)
    expect(page.locator("script, main img")).to_have_count(0)


def test_a_diagnosis_from_the_form_to_its_timeline(page):
    page.get_by_role("link", name="Diagnose").click()
    page.get_by_label("Tests").fill("tests/test_nothing.py")
    page.get_by_label("Symptom").fill("postage on a full basket")
    press(page, "Diagnose")
    expect(page.get_by_role("alert")).to_contain_text("There is no file or folder")
    page.get_by_label("Tests").fill(FAILING)
    press(page, "Diagnose")
    expect(page.get_by_text("shipping(goods=5000) returned 495")).to_be_visible()
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("link", name="postage on a full basket").click()
    expect(page.locator(".timeline .badge")).to_contain_text(["test", "locate"])


def test_from_an_experts_record_to_a_run(page):
    page.get_by_role("link", name="Experts").click()
    expect(page.get_by_role("row", name="money")).to_contain_text(re.compile(r"mature\s+8\s+75%"))
    page.get_by_role("link", name="shop-repairs").click()
    expect(page.locator(".checks .badge")).to_have_text(["passed", "passed", "waiting"])
    page.get_by_role("link", name="1", exact=True).click()
    page.get_by_text("Compare with 4999 search").click()
    expect(page.get_by_text("if goods > 4999:")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="Tried")).to_contain_text("212 edits")
    bars = [bar.bounding_box() for bar in page.locator(".timeline rect:not(.track)").all()]
    assert [bar["x"] for bar in bars] == sorted({bar["x"] for bar in bars})
    assert max(bars, key=lambda bar: bar["width"]) is bars[5]
