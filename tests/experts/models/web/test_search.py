"""Web search, against servers that these tests start on loopback."""

import gzip
import sys
from pathlib import Path

import pytest

from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.models.web import fetching
from regreen_experts.models.web.hosts import is_public, is_wanted
from regreen_experts.models.web.queries import queries_for
from regreen_experts.models.web.search import WebSearch
from regreen_experts.models.web.settings import WebSettings
from regreen_experts.symbols import SymbolIndex
from tests.web_server import ADVICE, ARTICLE, WebServer, duckduckgo, searxng, stackexchange

CODE = """\
import collections, acme_billing
from datetime import datetime
class DataError(Exception): pass
def pay_salary(employee):
    return {}
"""
NO_MAPPING = "module 'collections' has no attribute 'Mapping'"


def failing(exception="AttributeError", message=NO_MAPPING, code="collections.Mapping"):
    index = SymbolIndex(Sources(Path("nowhere"), {"payroll.py": CODE.format(code)}))
    suspect = Suspect(index.outline("payroll.py").named("pay_salary"), 1, (SuspectLine(5, 1),), ())
    return (
        index,
        Failure("test_pay.py::test_it", exception, message, (Frame("payroll.py", 5),)),
        [suspect],
    )


@pytest.fixture
def site():
    with WebServer() as site:
        yield site


def search(service, url, allowed=("localhost",)):
    warnings = []
    return WebSearch(WebSettings(service, url, allowed), warnings.append).digest(
        Job(), *failing()
    ), warnings


@pytest.mark.parametrize(
    ("failure", "first"),
    [
        ((), "AttributeError module collections has no attribute Mapping"),
        (("KeyError", "'password'", "employee.grade"), "KeyError"),
        (
            (
                "TypeError",
                "unsupported operand type(s) for +: 'int' and 'Employee'",
                "employee + 1",
            ),
            "TypeError unsupported operand for int and",
        ),
        (
            (
                "OSError",
                "alice can't open /srv/hr/pay.db at db.corp:5432",
                "acme_billing.open_hr()",
            ),
            "OSError can't open at",
        ),
        (
            ("ModuleNotFoundError", "No module named 'acme_billing'", "1"),
            "ModuleNotFoundError No module named",
        ),
        (("ValueError", "invalid value 'key table name", "1"), "ValueError invalid value"),
        (("json.JSONDecodeError", "Expecting value", "1"), "JSONDecodeError Expecting value"),
        (("AssertionError", "assert 5 == 6", "round(employee.pay)"), "round unexpected result"),
        (("AssertionError", "assert 5 == 6", "employee.pay(acme_billing.RATE)"), None),
        (("DataError", "invalid value", "1"), None),
        (("acme_billing.PayrollError", "invalid value", "1"), None),
    ],
)
def test_queries_hold_only_public_words(failure, first):
    queries = queries_for(*failing(*failure))
    assert queries[:1] == ([f"python {first}"] if first else [])
    assert len(queries) in ((2, 3) if first else (0,))
    for private in ("pay", "acme", "mployee", "alice", "srv", "corp", "5", "password", "grade"):
        assert private not in " ".join(queries)


def test_only_addresses_on_the_open_internet_are_public():
    private = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
        255.255.255.255 ::1 :: fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1
        64:ff9b::a00:1 2002:a00:1::"""
    assert [address for address in private.split() if is_public(address)] == []
    assert all(map(is_public, ["151.101.0.223", "2a04:4e42::223", "::ffff:151.101.0.223"]))


def test_only_known_domains_are_wanted():
    assert is_wanted("https://docs.python.org/3/", ())
    for url in (
        "https://python.org.example/",
        "https://notpython.org/",
        "https://python.org@x.example",
    ):
        assert not is_wanted(url, ())
    assert not is_wanted("ftp://python.org/", ())
    assert not is_wanted("https://[python.org/", ())


@pytest.mark.parametrize(("backoff", "searches"), [(0, 3), (10, 1)])
def test_stackexchange_gives_the_best_answer_and_its_backoff_is_heeded(site, backoff, searches):
    site.pages = stackexchange(backoff)
    digest, warnings = search("stackexchange", f"{site.url}/2.3")
    assert (ADVICE in digest, "Reboot" in digest, warnings) == (True, False, [])
    assert site.paths == ["/2.3/search/advanced"] * searches + ["/2.3/questions/7/answers"]
    assert site.requests[-1][1].items() >= {"site": "stackoverflow", "filter": "withbody"}.items()


@pytest.mark.parametrize("service", [searxng, duckduckgo])
def test_three_wanted_pages_at_most_become_400_characters(site, service):
    urls = [f"{site.url}/unwanted", *(f"{site.named_url}/{n}" for n in (1, 1, 2, 3, 4))]
    site.pages = service(*urls) | {"/1": (500, {}, ""), "/2": ARTICLE, "/3": ARTICLE}
    digest, warnings = search(service.__name__, site.url)
    assert (ADVICE in digest, len(digest) <= 400, warnings) == (True, True, [])
    assert not any(word in digest for word in ("Sign in", "track()", "<p>"))
    assert site.paths[1:] == ["/1", "/2", "/3"]


def test_a_private_address_is_not_fetched_even_by_a_redirect(site):
    site.pages = {"/hop": (302, {"location": f"{site.url}/inner"}, ""), "/inner": ARTICLE}
    for url, allowed in ((f"{site.named_url}/inner", ()), (f"{site.named_url}/hop", {"localhost"})):
        with pytest.raises(fetching.Skipped, match="not a public address"):
            fetching.fetch(Job(), url, allowed)
    assert site.paths == ["/hop"]
    assert fetching.fetch(Job(), f"{site.named_url}/hop", {"localhost", "127.0.0.1"})


def test_the_checked_address_is_the_one_that_is_asked(site):
    site.pages = {"/": "here"}
    named = site.named_url.replace("localhost", "docs.localhost")
    assert fetching.fetch(Job(), named, (), lambda host: "127.0.0.1") == b"here"
    assert site.requests[0][2] == named.removeprefix("http://")


def test_size_time_and_redirects_are_limited(site):
    packed = (200, {"content-encoding": "gzip"}, gzip.compress(b"a" * 9_000_000))
    site.pages = {"/big": packed, "/slow": None, "/loop": (302, {"location": "/loop"}, "")}
    assert len(fetching.fetch(Job(), f"{site.url}/big", {"127.0.0.1"})) == fetching.MOST_BYTES
    with pytest.raises(fetching.Skipped, match="redirects too often"):
        fetching.fetch(Job(), f"{site.url}/loop", {"127.0.0.1"})
    with pytest.raises(fetching.Skipped, match="too long"), Job().part(0.1) as job:
        fetching.fetch(job, f"{site.url}/slow", {"127.0.0.1"})


@pytest.mark.parametrize(
    ("service", "page", "cause"),
    [
        ("searxng", (403, {}, ""), "Add json to `search.formats`"),
        ("searxng", "<html>Sign in</html>", "not its API's"),
        ("duckduckgo", (202, {}, "Are you human?"), "HTTP 202"),
        ("stackexchange", (400, {}, '{"error_id": 502}'), "HTTP 400"),
        ("stackexchange", (200, {"content-encoding": "gzip"}, "plain"), "can't be read"),
    ],
)
def test_a_services_trouble_is_one_warning(site, service, page, cause):
    site.pages = dict.fromkeys(("/search", "/html/", "/search/advanced"), page)
    digest, [warning] = search(service, site.url)
    assert (digest, cause in warning) == ("", True)


def test_a_missing_extra_or_address_is_named_and_nothing_is_sent(site, monkeypatch):
    assert "set `web.url`" in search("searxng", "")[1][0]
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    assert "regreen[web]" in search("searxng", site.url)[1][0]
    assert site.requests == []
