"""Patches that hide trouble with the environment: a package that is missing, or a warning."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Objection
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols import SymbolIndex, is_test_code
from regreen_experts.symbols.versions import versions
from regreen_experts.verifier.spelling import is_typo

_MISSING = re.compile(
    r"No module named '([\w.]+)'|Cannot find (?:module|package) ['\"]([^'\"]+)"
    r"|Failed to (?:resolve import \"|load url )([^\s\"]+)|package ([\w.]+) does not exist"
    r"|(?:provides|providing|cannot find|no required module provides) package \"?([^\s\";:]+)"
    r"|(?:unresolved import|crate or module|unlinked crate|can't find crate for) `(\w+)"
)
_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(cfg|py)|Pipfile|requirements[\w./-]*\.(txt|in)|package\.json"
    r"|environment\.ya?ml|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$"
)
_OWN = ("crate", "self", "super", "std", "core", "java")
_GOES_WITHOUT = re.compile(r"\b(except|catch|suppress|find_spec)\b|sys \. modules")
_WARNED = re.compile(r"(?i)warn|deprecat|\bdeny\b")
_SILENCES = re.compile(
    r"\b(catch_warnings|resetwarnings|captureWarnings|errstate|seterr|PYTHONWARNINGS|noDeprecation"
    r"|throwDeprecation|removeAllListeners|SuppressWarnings|NODE_NO_WARNINGS)\b"
    r"|(simplefilter|filterwarnings) \( (?!.(error|always))|(showwarning|warn|emitWarning) = "
    r"|(except|suppress) [\w (,.]*(Warning|Exception)\b|except :|# !? ?\[ (allow|expect) \("
    r"|warnings \. filters|\bcatch\b"
)
_WARNS = re.compile(
    r"((warnings|console) \. |(?<!\. ))warn(_explicit)? \(|emitWarning"
    r"|\[ deny \(|[\[@] (?i:deprecated)"
)


def stand_ins(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> Iterator[Objection]:
    for name, failure in _missing(failures).items():
        yield from _for_package(index, patch, name, failure)
    said = (f"{failure.exception} {failure.message[:1000]}" for failure in failures)
    warned = [text for text in said if _WARNED.search(text) and "DID NOT WARN" not in text]
    if any(not text.startswith("AssertionError") or "Warning" in text for text in warned):
        if _growth(patch, _SILENCES) > 0:
            yield Objection("It hides the warning and leaves its cause in place.", True)
        elif _growth(patch, _WARNS) < 0:
            yield Objection("It takes the warning away and leaves its cause in place.")
        elif any("Deprecat" in text for text in warned) and _goes_round(patch):
            yield Objection("It avoids the deprecated call, and does not replace it.")


def _goes_round(patch: Patch) -> bool:
    """Whether it only takes code out, or only puts a new branch in."""
    pairs = list(map(versions, patch.changes))
    is_less = not any(new.names - old.names for old, new in pairs)
    is_more = not any(old.names - new.names for old, new in pairs)
    has_fewer_calls = _growth(patch, re.compile(r"\w \(")) < 0
    return (is_less and has_fewer_calls) or (is_more and _growth(patch, re.compile(r"\bif\b")) > 0)


def _missing(failures: Sequence[Failure]) -> dict[str, Failure]:
    return {"".join(found): each for each in failures for found in _MISSING.findall(each.message)}


def _growth(patch: Patch, pattern: re.Pattern[str]) -> int:
    pairs = map(versions, patch.changes)
    return sum(
        len(pattern.findall(new.code)) - len(pattern.findall(old.code)) for old, new in pairs
    )


def _for_package(
    index: SymbolIndex, patch: Patch, name: str, failure: Failure
) -> Iterator[Objection]:
    top = name if "/" in name else name.partition(".")[0]
    is_python = failure.exception.endswith(("ModuleNotFoundError", "ImportError"))
    # Python names the first part that it lacks, so with a dot the package itself is there.
    if name[0] in "./" or top in _OWN or (is_python and top != name) or is_own(index, name):
        if _growth(patch, _GOES_WITHOUT) > 0:
            yield Objection(f"It goes on without {name}, which can't be imported.")
        return
    if manifest := declaring(index, name):
        reason = f"It stands in for {name}, which {manifest} declares. Install that instead."
        yield Objection(reason, True)
        return
    is_asked_for = all(is_test_code(frame.file) for frame in failure.frames[-1:])
    if not ((is_asked_for and failure.frames) or _mends_import(index, patch, name)):
        yield Objection(f"It does without {name}, which may only need to be installed.")


@lru_cache(maxsize=4)
def is_own(index: SymbolIndex, name: str) -> bool:
    """Whether the project has a module of that name, which is merely imported the wrong way."""
    last = re.split(r"[./]", name)[-1]
    paths = (PurePosixPath(file) for file in index.files if not is_test_code(file))
    return any(last in (path.stem, path.parent.name) for path in paths) and not declaring(
        index, name
    )


@lru_cache(maxsize=4)
def declaring(index: SymbolIndex, name: str) -> str:
    """The file that names the package as a dependency, if any does."""
    pieces = name.split("/")
    # A path into a package is declared by its start.
    starts = ("/".join(pieces[:end]) for end in range(1, len(pieces) + 1))
    spelt = "|".join(re.sub(r"\\?[-_]", "[-_]", re.escape(start)) for start in starts)
    pattern = re.compile(rf"""(?im)(^|[\s"'>\[])(py(thon-)?)?({spelt})([\s"'<>=~!;\[,]|$)""")
    for file in filter(_MANIFEST.search, index.sources.files):
        with suppress(RegreenError):
            lines = index.sources.read(file).splitlines()
            own = r"""\s*("?(name|description)"?\s*[=:]|#|//|module )"""
            if any(pattern.search(line) for line in lines if not re.match(own, line)):
                return file
    return ""


def _mends_import(index: SymbolIndex, patch: Patch, name: str) -> bool:
    """Whether the name was only misspelt, or stood for something that the patch now imports."""
    patched = index.over(patch.laid_over(index.sources))
    for file in (change.file for change in patch.changes):
        had = {(each.module, each.name) for each in index.outline(file).imports}
        for each in patched.outline(file).imports:
            if (each.module, each.name) in had or each.alias == name:
                continue
            top = re.split(r"::|\.", each.module)[0]
            # `ujson` is no slip for `json`.
            is_misspelt = any(is_typo(name, own) and name[1:] != own for own in (each.module, top))
            if is_misspelt or (each.name == name and top in _OWN):
                return True
    return False
