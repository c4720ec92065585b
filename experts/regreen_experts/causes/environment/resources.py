"""An environment variable, a program or a file that the code needs and this machine lacks."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from regreen_experts.causes.authorship import line_at, word_pattern
from regreen_experts.causes.environment.finding import Finding, Surroundings
from regreen_experts.causes.nearby import files_near
from regreen_experts.core.env_files import is_env_file
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.results import Failure, Frame, file_of
from regreen_experts.languages.shared.causes.rules import cause_rules, said_by
from regreen_experts.runners.dependencies.installation import command
from regreen_experts.symbols import is_test_code
from regreen_experts.vcs.difference import belongs_to_tests

_VARIABLE = re.compile(r"\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b|(?<=['\"])[A-Z]{3,}(?=['\"])")
_UNSET = re.compile(
    r"(?i)KeyError|environment|\benv\b|not (be )?(set|found|defined|present)|unset|missing|required"
    r"|must be (set|defined)"
)
_NOTHING = re.compile(r"TypeError: .*(NoneType|undefined)|AttributeError: 'NoneType'|.*NotPresent")
_SAMPLE = r"[._-](example|sample|template|dist)"
_NO_PROGRAM = re.compile(
    r"""spawn(?:Sync)? ([\w.+-]+) ENOENT|exec: "([\w.+-]+)": executable file not found"""
    r"""|Cannot run program "([\w.+-]+)"|"""
    r"""sh: (?:\d+: |line \d+: )?([\w.+-]+): (?:command )?not found"""
    r"|Command '([\w.+-]+)[^\n]*' returned non-zero exit status 127"
)
_NO_FILE = re.compile(
    r"^FileNotFoundError: \[\w+ [23]\] [^:]*: '([^']+)'$|^\w*Error: ENOENT: [^,]*, \w+ '([^']+)'"
    r"|\bopen (\S+): no such file or directory|^(?:\w+\.)*NoSuchFileException: (\S+)$"
    r"|FileNotFoundException: (\S+) \("
)
_STARTS = re.compile(
    r"\b(subprocess|Popen|check_output|check_call|exec[lv]p|create_subprocess_exec)"
)
_WRITES = re.compile(
    r"""["'][wax]b?\+?["']|\b(write\w*|mkdir|makedirs|remove|unlink|rename|Create)\b"""
)


def variable(around: Surroundings, failure: Failure) -> Finding | None:
    said, index = said_by(failure), around.index
    is_assertion = "Assert" in failure.exception
    named = _VARIABLE.findall(said[:300]) if _UNSET.search(said[:300]) and not is_assertion else []
    if not (named or _NOTHING.match(said)) or around.context.session.settings.prefix:
        return None
    samples = [f for f in index.sources.files if is_env_file(f) and re.search(_SAMPLE, f)]
    listed = {name: file for file in reversed(samples) for name in _names_in(index.read(file))}
    for name, place in _reads(around, failure):
        if name in around.variables or not (name in named or _flows_to(around, failure, place)):
            continue
        if failure.exception == "KeyError" and not _is_at(failure, place):
            continue
        # The code did without it until the user changed how it is read.
        before = around.authorship.committed(place.file)
        if word_pattern(name).search(before) and around.authorship.is_new(place.file, name):
            continue
        # The tests may set or clear it themselves, and then the code is at fault.
        tests = " ".join(map(index.read, filter(is_test_code, index.files)))
        if len(word_pattern(name).findall(tests)) > is_test_code(place.file):
            continue
        if name not in listed and (
            not named
            or around.authorship.replaced_another(place.file, name)
            or any(is_typo(name, other) for other in (*listed, *around.variables))
        ):
            continue
        return _unset(around, name, place, listed.get(name, ""))
    return None


def _names_in(text: str) -> list[str]:
    return re.findall(r"(?m)^[# \t]*(?:export +)?(\w+) *=", text)


def _reads(around: Surroundings, failure: Failure) -> Iterator[tuple[str, Frame]]:
    traced = [frame.file for frame in reversed(failure.frames)]
    for file in dict.fromkeys([*traced, *files_near(around.index, [failure])]):
        text = around.index.read(file)
        for found in re.finditer(rf"(?:{cause_rules(file).reads_variable})(\w+)", text):
            yield found[found.lastindex or 0], Frame(file, text.count("\n", 0, found.end()) + 1)


def _is_at(failure: Failure, read: Frame) -> bool:
    """Any other dictionary may lack a key that is spelled like a variable."""
    return any(at.file == read.file and 0 <= read.line - at.line <= 1 for at in failure.frames)


def _flows_to(around: Surroundings, failure: Failure, read: Frame) -> bool:
    """Whether the failing line uses what a read with no default gave."""
    last, line = failure.frames[-1:], line_at(around.context, read)
    if not last or last[0].file != read.file or not _NOTHING.match(said_by(failure)):
        return False
    if re.search(r"""["'],|\|\||\?\?|\bor\b""", line):
        return False
    given = re.match(r"\s*(?:(?:const|let|var) )?([\w.]+)[^=]*=[^=]", line)
    is_used = given and word_pattern(given[1]).search(line_at(around.context, last[0]))
    return last[0].line == read.line or bool(is_used)


def _unset(around: Surroundings, name: str, place: Frame, sample: str) -> Finding:
    explanation = f"The variable `{name}` is not set, and {place.file}:{place.line} reads it."
    step = f"Set `{name}` in your shell, or under the `env` setting"
    if name in _names_in(around.index.read(".env")):
        explanation += " .env has it, and the tests don't load that file."
        step = "Set `env_file` to .env, if the tests may use its values"
    elif sample:
        explanation += f" {sample} lists it."
        step = (
            f"Set `{name}` as {sample} shows: in your shell, or in the file that `env_file` names"
        )
    return Finding(name, explanation, (step,))


def program(around: Surroundings, failure: Failure) -> Finding | None:
    said = said_by(failure)
    name = "".join(found.groups("")) if (found := _NO_PROGRAM.search(said)) else ""
    if not name and _starts_a_program(around, failure) and (found := _NO_FILE.search(said)):
        name = "".join(found.groups(""))
    path = around.variables.get("PATH", os.defpath)
    if not re.fullmatch(r"[\w.+-]+", name) or around.context.session.settings.prefix:
        return None
    swaps = (name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(len(name) - 1))
    if any(shutil.which(own, path=path) for own in (name, *swaps)):
        return None
    naming = _naming(around, failure, name)
    if not naming or any(around.authorship.replaced_another(file, name) for file in naming):
        return None
    explanation = f"{naming[0]} runs the program `{name}`, which is not on PATH."
    step = f"Install `{name}`, or start Regreen or your editor from a shell that has it"
    return Finding(name, explanation, (step,))


def _starts_a_program(around: Surroundings, failure: Failure) -> bool:
    last = failure.frames[-1] if failure.frames else None
    if last is None or not _STARTS.search(around.index.read(last.file)):
        return False
    line = line_at(around.context, last)
    return bool(_STARTS.search(line) or re.search(r"(?<![\w.])(run|call)\(", line))


def _naming(around: Surroundings, failure: Failure, name: str) -> list[str]:
    """The files near a failure that have the name in a string, the innermost first."""
    traced = [frame.file for frame in reversed(failure.frames)]
    files = dict.fromkeys([*traced, *files_near(around.index, [failure])])
    written = re.compile(rf"""["'`/\\]{re.escape(name)}["'` ]""")
    return [file for file in files if written.search(around.index.read(file))]


def file(around: Surroundings, failure: Failure) -> Finding | None:
    found, sources = _NO_FILE.search(said_by(failure)), around.index.sources
    if not found or _starts_a_program(around, failure):
        return None
    path = "".join(found.groups("")).replace("\\\\", "/").replace("\\", "/")
    # Go runs each package's tests in its folder, and only its errors start with the act.
    folder = posixpath.dirname(file_of(failure.test)) if found[0].startswith("open ") else ""
    own = sources.relative(Path(folder, path))
    name = posixpath.basename(path)
    if (
        own is None
        or (sources.root / own).exists()
        or not (naming := _naming(around, failure, name))
    ):
        return None
    if _is_the_users_slip(around, failure, own, naming):
        return None
    stem, suffix = posixpath.splitext(own)
    copies = re.compile(rf"{re.escape(own)}{_SAMPLE}|{re.escape(stem)}{_SAMPLE}{re.escape(suffix)}")
    explanation = f"{naming[0]} reads {own}, which does not exist."
    if sample := next(filter(copies.fullmatch, sources.files), ""):
        copy = command(
            "copy" if os.name == "nt" else "cp", *(os.path.join(".", f) for f in (sample, own))
        )
        return Finding(own, f"{explanation} {sample} is a sample of it.", (copy,))
    if around.authorship.is_ignored(own):
        step = f"Make or fetch {own}, as the project's instructions say"
        return Finding(own, f"{explanation} Git ignores it, so a clone does not have it.", (step,))
    # A test may name a file to see how the code does without it, or expect the code to write it.
    is_data = belongs_to_tests(own) and all(is_test_code(frame.file) for frame in failure.frames)
    if (any(map(is_test_code, naming)) and not is_data) or around.authorship.ever_had(own):
        return None
    return Finding(
        own, explanation, (f"Add {own}; whoever wrote that code may not have committed it",)
    )


def _is_the_users_slip(around: Surroundings, failure: Failure, own: str, naming: list[str]) -> bool:
    """Whether the code has the wrong name or folder, or should have made the file itself."""
    name, authorship = posixpath.basename(own), around.authorship
    names = set(map(posixpath.basename, around.index.sources.entries))
    lines = (line for f in naming for line in around.index.read(f).splitlines() if name in line)
    ran = {frame.file for frame in failure.frames}
    failing = [line_at(around.context, frame) for frame in failure.frames[-1:]]
    return (
        any(other == name or is_typo(other, name) for other in names)
        or any(map(_WRITES.search, [*lines, *failing]))
        or any(authorship.replaced_another(file, name) for file in naming)
        or any(
            authorship.is_edited(f)
            for f in ran
            if not (is_test_code(f) or authorship.is_new(f, name))
        )
    )
