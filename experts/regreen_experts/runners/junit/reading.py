"""The cases in a JUnit XML report, whichever tool wrote it."""

import codecs
import math
import re
from pathlib import Path
from xml.parsers import expat

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import Outcome

_MOST_MB = 64
_DEEPEST = 64
_MOST_TEXT = 50_000
_OUTCOMES: dict[str, Outcome] = {
    "failure": "failed",
    "error": "failed",
    "skipped": "skipped",
}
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
        return _Reader().read(data)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise RegreenError(f"{path} is not a JUnit XML report: {error}.") from error


class _Reader:
    def __init__(self) -> None:
        self._cases: list[Case] = []
        self._open: list[tuple[str, dict[str, str]]] = []
        self._case: Case | None = None
        self._text = ""

    def read(self, data: bytes) -> list[Case]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = self._doctype
        parser.Parse(data, True)
        return self._cases

    def _doctype(self, name: str, system: str | None, public: str | None, subset: int) -> None:
        if subset:
            raise ValueError("it has declarations of its own, such as entities")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2].lower()
        if not self._open and tag not in ("testsuites", "testsuite"):
            raise ValueError(f"it starts with <{tag}>, not with <testsuites> or <testsuite>")
        if len(self._open) >= _DEEPEST:
            raise ValueError(f"its elements are nested more than {_DEEPEST} deep")
        if tag == "testcase":
            self._case, self._text = self._new_case(attributes), ""
        elif self._case and self._case.outcome != "failed" and tag in _OUTCOMES:
            self._case = replace(
                self._case,
                outcome=_OUTCOMES[tag],
                exception=attributes.get("type", ""),
                message=attributes.get("message", "")[:_MOST_TEXT],
            )
        self._open.append((tag, attributes))

    def _new_case(self, attributes: dict[str, str]) -> Case:
        suites = [own for tag, own in self._open if tag == "testsuite"]
        files = (own.get("file") or own.get("filepath") for own in (attributes, *suites[::-1]))
        status = attributes.get("status", "").lower()
        return Case(
            attributes.get("name", "").strip(),
            attributes.get("classname", "").strip(),
            tuple(own.get("name", "") for own in suites),
            next(filter(None, files), ""),
            _seconds(attributes.get("time", "")),
            "skipped" if status in ("notrun", "disabled", "skipped") else "passed",
        )

    def _characters(self, text: str) -> None:
        if self._open[-1][0] in ("failure", "error") and len(self._text) < _MOST_TEXT:
            self._text += text[:_MOST_TEXT]

    def _end(self, tag: str) -> None:
        if self._open.pop()[0] == "testcase" and self._case:
            self._cases.append(replace(self._case, text=self._text.strip()))
            self._case = None


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return 0.0
    return seconds if 0 < seconds < math.inf else 0.0
