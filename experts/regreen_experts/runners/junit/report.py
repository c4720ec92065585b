"""The cases in a JUnit XML report, whichever tool wrote it."""

import codecs
import math
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import Outcome

_MOST_MB = 64
_DEEPEST = 64
_MOST_TEXT = 50_000
_NOT_RUN = ("notrun", "disabled", "skipped")
# Tools copy a terminal's control codes into reports, although XML forbids them.
_CONTROL = re.compile(
    rb"(?:\x1b|&#27;|&#x1[bB];)\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f]"
    rb"|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bBcCeEfF]|1[0-9a-fA-F]);"
)


class Case(Struct, frozen=True):
    name: str
    classname: str = ""
    suites: tuple[str, ...] = ()
    """The names of the `testsuite` elements around it, outermost first."""
    file: str = ""
    seconds: float = 0.0
    outcome: Outcome = "passed"
    exception: str = ""
    message: str = ""
    text: str = ""
    """The failure's details, which usually hold a stack trace."""


def read_report(path: Path) -> list[Case]:
    try:
        if not path.is_file():
            raise RegreenError(f"There is no file {path}.")
        with path.open("rb") as file:
            data = file.read((_MOST_MB << 20) + 1)
    except OSError as error:
        raise RegreenError(f"Can't read {path}: {error.strerror}.") from error
    if len(data) > _MOST_MB << 20:
        raise RegreenError(f"{path} is larger than {_MOST_MB} MB. Leave the tests' output out.")
    if not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = _CONTROL.sub(b"", data.removeprefix(codecs.BOM_UTF8)).lstrip()
    if not data:
        raise RegreenError(f"{path} is empty. The run that was to write it may have ended early.")
    try:
        return list(_cases(_tree(data)))
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise RegreenError(f"{path} is not a JUnit XML report: {error}.") from error


def _tree(data: bytes) -> Element:
    """junitparser's own parser would expand entities, and knows tags only in one spelling."""
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        tag = tag.rpartition(":")[2].lower()
        if not depth and tag not in ("testsuites", "testsuite"):
            raise ValueError(f"it starts with <{tag}>, not with <testsuites> or <testsuite>")
        if (depth := depth + 1) > _DEEPEST:
            raise ValueError(f"its elements are nested more than {_DEEPEST} deep")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2].lower())

    def doctype(name: str, system: str | None, public: str | None, subset: int) -> None:
        if subset:
            raise ValueError("it has declarations of its own, such as entities")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, doctype
    parser.Parse(data, True)
    return builder.close()


def _cases(element: Element, suites: tuple[Element, ...] = ()) -> Iterator[Case]:
    """In the report's order, which junitparser loses where cases stand between suites."""
    if element.tag == "testcase":
        yield _case(element, suites)
        return
    around = (*suites, element) if element.tag == "testsuite" else suites
    for child in element:
        yield from _cases(child, around)


def _case(element: Element, suites: tuple[Element, ...]) -> Case:
    from junitparser import Skipped, TestCase

    case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
    failures = [own for own in case.result if not isinstance(own, Skipped)]
    is_skipped = case.is_skipped or element.get("status", "").lower() in _NOT_RUN
    files = (own.get("file") or own.get("filepath") for own in (element, *suites[::-1]))
    return Case(
        (case.name or "").strip(),
        (case.classname or "").strip(),
        tuple(own.get("name", "") for own in suites),
        next(filter(None, files), ""),
        _seconds(element.get("time", "")),
        "failed" if failures else "skipped" if is_skipped else "passed",
        (failures[0].type or "") if failures else "",
        (failures[0].message or "")[:_MOST_TEXT] if failures else "",
        "".join(own.text or "" for own in failures).strip()[:_MOST_TEXT],
    )


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return 0.0
    return seconds if 0 < seconds < math.inf else 0.0
