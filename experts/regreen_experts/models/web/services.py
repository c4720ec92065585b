"""The search services. Each turns queries into results, best first, asking only as it must."""

from collections.abc import Callable, Iterator, Sequence
from html.parser import HTMLParser
from typing import Generic, TypeVar
from urllib.parse import parse_qs

import msgspec
from msgspec import Struct

from regreen_experts.models.web.fetching import Skipped

T = TypeVar("T")

Ask = Callable[[str, dict[str, str]], bytes]
"""A GET of a path below the service's address, with these parameters."""
PAGES = 3


class Result(Struct, frozen=True):
    url: str
    html: str = ""
    """The page, if the service gave it. Otherwise it has to be fetched."""


class _Wrapper(Struct, Generic[T], frozen=True):
    items: list[T]
    backoff: int = 0


class _Question(Struct, frozen=True):
    question_id: int
    link: str


class _Answer(Struct, frozen=True):
    question_id: int
    body: str


def stackexchange(ask: Ask, queries: Sequence[str]) -> Iterator[Result]:
    """The best answer to each question. The API gives it, so no page is fetched."""
    common = {"site": "stackoverflow", "order": "desc"}
    links: dict[int, str] = {}
    for query in queries:
        wanted = {"q": query, "sort": "relevance", "answers": "1", "pagesize": str(PAGES)}
        found = _decoded(ask("/search/advanced", common | wanted), _Wrapper[_Question])
        links |= {question.question_id: question.link for question in found.items}
        # `backoff` forbids another call of the same method for a while.
        if len(links) >= PAGES or found.backoff:
            break
    if ids := list(links)[:PAGES]:
        path = f"/questions/{';'.join(map(str, ids))}/answers"
        reply = ask(path, common | {"sort": "votes", "filter": "withbody"})
        best = {a.question_id: a.body for a in reversed(_decoded(reply, _Wrapper[_Answer]).items)}
        for id in filter(best.get, ids):
            yield Result(links[id], f"<html><body><article>{best[id]}</article></body></html>")


class _Link(Struct, frozen=True):
    url: str = ""


class _Searched(Struct, frozen=True):
    results: list[_Link]


def searxng(ask: Ask, queries: Sequence[str]) -> Iterator[Result]:
    for query in queries:
        found = _decoded(ask("/search", {"q": query, "format": "json"}), _Searched)
        yield from (Result(link.url) for link in found.results)


class _ResultLinks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.urls: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        link = {name: value or "" for name, value in attrs}
        if tag == "a" and "result__a" in link.get("class", "").split():
            # A link may go through DuckDuckGo's own redirect.
            href = link.get("href", "")
            self.urls.append(parse_qs(href.partition("?")[2]).get("uddg", [href])[0])


def duckduckgo(ask: Ask, queries: Sequence[str]) -> Iterator[Result]:
    """It has no API for results, only a page for browsers without scripts."""
    for query in queries:
        links = _ResultLinks()
        links.feed(ask("/html/", {"q": query}).decode(errors="replace"))
        yield from map(Result, links.urls)


def _decoded(data: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.DecodeError as error:
        raise Skipped("gave an answer that is not its API's") from error


SERVICES = {
    "stackexchange": (stackexchange, "https://api.stackexchange.com/2.3"),
    "duckduckgo": (duckduckgo, "https://html.duckduckgo.com"),
    "searxng": (searxng, ""),
}
"""With their usual addresses."""
