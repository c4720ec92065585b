"""Reads a pasted log into the same symptoms that a runner's failures give."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from regreen_experts.evidence.results import file_of
from regreen_experts.notes.failures import distinct, symptom_of
from regreen_memory import Symptom

_WIDTH, _PLAIN_LINES, _MOST_ROOTS = 1000, 30, 50
_NOISE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|^\d{4}-\d\d-\d\dT[\d:.]+Z ?", re.M)
_TITLE = re.compile(r"_+ (?:ERROR (?:at \w+ of|collecting) )?([^_ ].*|_\w.*) _+")
_OTHER_PART = re.compile(r"[=!]{3,}.*|-{3,} (?:Captured|coverage|generated).*")
_CHAINED = re.compile(r"During handling of the above|The above exception was")
_PLACE = re.compile(r"((?:[A-Za-z]:)?[^\s:][^:]*\.py|<[^>]+>):\d+:(?: in (\S+)| ([\w.]+))?")
_NATIVE_PLACE = re.compile(r'\s*File "(.+)", line \d+, in (\S+)')
_RAISED = re.compile(r"([A-Za-z_][\w.<>]*)(?:: ?(.*))?", re.S)
_DEFINITION = re.compile(r"[ >]\s*(?:async )?def (\w+)")
_SUMMARY = re.compile(r"(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - (.*))?")
_FOREIGN = re.compile(r"(?i)(?:site|dist)-packages/|/lib/python\d|/python[\d.]*/lib/|^<|^\.\./")
_TROUBLE = re.compile(
    r"(?i)error|exception|fail|fatal|panic|refused|denied|timed? ?out|错误|异常|失败"
)


class _Entry(Struct):
    file: str
    function: str
    code: list[str]


def symptoms_in(log: str, root: Path) -> tuple[Symptom, ...]:
    """The failures in pytest's output or a Python traceback; of any other log, its gist."""
    lines = [line[:_WIDTH].rstrip() for line in _NOISE.sub("", log).splitlines()]
    roots = [line[9:].partition(", ")[0] for line in lines if line.startswith("rootdir: ")]
    reader = _Reader(lines, [*list(dict.fromkeys(roots))[:_MOST_ROOTS], str(root)], root)
    found = (
        distinct(filter(None, (reader.section(*section) for section in _sections(lines))))
        or distinct(filter(None, [reader.section("", lines)]))
        or distinct(reader.summaries())
    )
    return found or _gist(lines)


def _sections(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    title, own = None, list[str]()
    for line in [*lines, "==="]:
        heading = _TITLE.fullmatch(line)
        if heading or _OTHER_PART.fullmatch(line):
            if title is not None:
                yield title, own
            title, own = heading[1] if heading else None, []
        else:
            own.append(line)


class _Reader:
    def __init__(self, lines: list[str], roots: list[str], root: Path) -> None:
        self._summaries = [found for line in lines if (found := _SUMMARY.fullmatch(line))]
        self._ids = {found[1].partition("::")[2]: found[1] for found in self._summaries}
        self._roots = [top.replace("\\", "/").rstrip("/") + "/" for top in roots]
        self._root = root

    def summaries(self) -> Iterator[Symptom]:
        for found in self._summaries:
            yield symptom_of(self._file(found[1]), *_raised(found[2] or ""), (), ())

    def section(self, title: str, lines: list[str]) -> Symptom | None:
        # Of a chain of exceptions, the last is the one that failed the test.
        start = max((at + 1 for at, line in enumerate(lines) if _CHAINED.match(line)), default=0)
        entries, said = _pytest_entries(lines[start:])
        if not said or not (title or entries):
            entries, said = _native_entries(lines[start:])
        if not said:
            return None
        own = [_Entry(self._file(entry.file), entry.function, entry.code) for entry in entries]
        own = [entry for entry in own if not _FOREIGN.search(entry.file)]
        test = self._test(title, own)
        code = own.pop(0).code if own and own[0].file == file_of(test) else []
        frames = [f"{entry.file}::{entry.function}" for entry in own]
        return symptom_of(test, *_raised("\n".join(said)), frames, code)

    def _test(self, title: str, entries: list[_Entry]) -> str:
        if title.endswith(".py"):
            return self._file(title)
        first = entries[0] if entries else _Entry("", "", [])
        name, bracket, parameters = title.partition("[")
        name = name.replace(".", "::") + bracket + parameters
        name = name or (first.function if first.function.startswith("test") else "")
        if name and name in self._ids and not first.function.startswith("test"):
            return self._file(self._ids[name])
        return f"{first.file}::{name}" if name else ""

    def _file(self, path: str) -> str:
        """From the project's root, even if the log is from another machine."""
        path = path.replace("\\", "/").removeprefix("./")
        if not re.match(r"/|[A-Za-z]:/", path) or _FOREIGN.search(path):
            return path
        if top := next((top for top in self._roots if path.startswith(top)), None):
            return path.removeprefix(top)
        parts = path.split("/")[1:][-12:]
        tails = ("/".join(parts[at:]) for at in range(len(parts)) if ".." not in parts[at:])
        return next((tail for tail in tails if _is_file(self._root, tail)), parts[-1])


def _is_file(root: Path, tail: str) -> bool:
    try:
        return not tail.startswith("/") and (root / tail).is_file()
    except (OSError, ValueError):
        return False


def _pytest_entries(lines: list[str]) -> tuple[list[_Entry], list[str]]:
    """A long entry has its code above its place, and a short one below."""
    entries: list[_Entry] = []
    said: list[str] = []
    source: list[str] = []
    reached = False
    for line in lines:
        if line == "E" or line.startswith("E "):
            said.append(line[1:])
            reached = True
        elif place := _PLACE.fullmatch(line):
            defined = next(filter(None, map(_DEFINITION.match, source)), None)
            function = place[2] or (defined[1] if defined else "<module>")
            entries.append(_Entry(place[1], function, [] if place[2] else _below_signature(source)))
            source, reached = entries[-1].code if place[2] else [], False
        elif line.startswith("_ _ _") or (not line and entries and source is entries[-1].code):
            source, reached = [], False
        elif line.startswith(("    ", ">   ")) and not reached and line.strip(" ^~"):
            source.append(" " + line[1:])
            reached = line[0] == ">"
    margin = len(said[0]) - len(said[0].lstrip()) if said else 0
    return entries, [line.removeprefix(" " * margin) for line in said]


def _below_signature(source: list[str]) -> list[str]:
    defined = next((at for at, line in enumerate(source) if _DEFINITION.match(line)), -1)
    return source[defined + 1 :]


def _native_entries(lines: list[str]) -> tuple[list[_Entry], list[str]]:
    starts = [at for at, line in enumerate(lines) if "Traceback (most recent call" in line]
    entries: list[_Entry] = []
    for at in range(starts[-1] + 1 if starts else len(lines), len(lines)):
        line = lines[at]
        if place := _NATIVE_PLACE.fullmatch(line):
            entries.append(_Entry(place[1], place[2], []))
        elif entries and line[:1].strip():
            rest = [*lines[at:], ""]
            return entries, rest[: next(n for n, t in enumerate(rest) if t[:3] in ("", "==="))] or [
                line
            ]
        elif entries and line.strip(" ^~") and not entries[-1].code:
            entries[-1].code.append(line)
    return [], []


def _raised(text: str) -> tuple[str, str]:
    """pytest leaves the exception's name out of a plain assertion."""
    first, _, rest = text.partition("\n")
    if raised := _RAISED.fullmatch(first):
        return raised[1], f"{raised[2] or ''}\n{rest}"
    return "AssertionError" if text.startswith("assert") else "Error", text


def _gist(lines: list[str]) -> tuple[Symptom, ...]:
    """A long log's lines that tell of trouble, each with the two after it, or else its end."""
    lines = [line[:300] for line in lines if line]
    if len(lines) > _PLAIN_LINES:
        marked = [at for at, line in enumerate(lines) if _TROUBLE.search(line)]
        kept = dict.fromkeys(line for at in marked for line in lines[at : at + 3])
        lines = list(kept)[:_PLAIN_LINES] or lines[-_PLAIN_LINES:]
    return (Symptom("\n".join(lines)),) if lines else ()
