"""Mines a git history for small fixes: a test changes, and a few lines of one function."""

import ast
import difflib
import re
import subprocess
import warnings

import msgspec

from tests.benchmarks.bugs.diffs import Bare
from tests.projects import CACHE

MOST_LINES = 4
_MOST_RAW_LINES = 24
"""With comments, docstrings and line breaks. It only spares the parsing of large changes."""
_OF_A_BUG = r"fix|bug|issue|#[0-9]|error|crash|regress|correct|handle|wrong|broke|fail|raise"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class SmallFix(msgspec.Struct, frozen=True):
    commit: str
    file: str
    text: str
    """The file before the fix."""
    line: int
    """Where the function's `def` stands in it."""
    before: str
    after: str
    """The function, as `bare` writes it."""
    test: str
    """The lines that the commit adds to the tests."""


def bare(function):
    return ast.unparse(Bare().visit(function))


def small_fixes(checkout):
    """Those up to HEAD. They are kept in the cache."""
    head = _git(checkout, "rev-parse", "HEAD").strip()
    kept = CACHE / "regreen-dev" / "small-fixes" / f"{head}.json"
    if not kept.exists():
        # A fix that was picked into another branch counts once.
        unique = {(fix.before, fix.after): fix for fix in _mined(checkout)}
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(msgspec.json.encode(list(unique.values())))
    fixes = msgspec.json.decode(kept.read_bytes(), type=list[SmallFix])
    return [fix for fix in fixes if _parses(fix.before) and _parses(fix.after)]


def _parses(function):
    """One whose body was only a docstring is left with none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(ast.parse(function))
    except SyntaxError:
        return False


def _git(checkout, *arguments, given=""):
    command = ["git", "-C", checkout, *arguments]
    done = subprocess.run(command, input=given.encode(), capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def _is_test(file):
    return "test" in file.lower()


def _mined(checkout):
    log = ("log", "--no-merges", "--no-renames", "--format=%x00%H")
    listed = _git(checkout, *log, "--name-only", "-i", "-E", "--grep", _OF_A_BUG, "--", "*.py")
    commits = [
        commit
        for commit, *files in map(str.split, listed.split("\0")[1:])
        if len(files) > 1 and sum(not _is_test(file) for file in files) == 1
    ]
    if not commits:
        return
    options = ("--no-walk", "--stdin", "-p", "-U0", "--full-index", "--no-prefix", "--", "*.py")
    for entry in _git(checkout, *log, *options, given="\n".join(commits)).split("\0")[1:]:
        diffs = {diff.split()[0]: diff for diff in entry.split("\ndiff --git ")[1:]}
        tests = "".join(diffs.pop(file) for file in list(diffs) if _is_test(file))
        test = "\n".join(re.findall(r"(?m)^\+(?!\+\+)(.*)", tests))
        for file, diff in diffs.items():
            blobs = re.search(r"(?m)^index (\w+)\.\.(\w+) ", diff)
            if test and blobs and len(re.findall(r"(?m)^[-+]", diff)) - 2 <= _MOST_RAW_LINES:
                old, new = (_git(checkout, "cat-file", "blob", blob) for blob in blobs.groups())
                if changed := changed_function(old, new):
                    yield SmallFix(entry[:8], file, old, *changed, test)


def changed_function(old, new):
    """Its line and both its forms, if only imports and a few lines of one function differ."""
    try:
        with warnings.catch_warnings(action="ignore"):
            both = [list(parts(ast.parse(text), text.split("\n"))) for text in (old, new)]
    except (SyntaxError, ValueError):
        return None
    if len(both[0]) != len(both[1]):
        return None
    differing = [
        (one, other)
        for (one, rows), (other, other_rows) in zip(*both, strict=True)
        if rows != other_rows and bare(one) != bare(other)
    ]
    if len(differing) != 1 or not all(isinstance(part, _FUNCTIONS) for part in differing[0]):
        return None
    before, after = map(bare, differing[0])
    rows = ([row.strip() for row in text.split("\n")] for text in (before, after))
    opcodes = difflib.SequenceMatcher(None, *rows, autojunk=False).get_opcodes()
    size = sum(max(b - a, d - c) for tag, a, b, c, d in opcodes if tag != "equal")
    return (differing[0][0].lineno, before, after) if size <= MOST_LINES else None


def parts(holder, rows):
    """The functions and other statements of a module and its classes, each with its lines."""
    for node in holder.body:
        if isinstance(node, ast.ClassDef):
            yield from parts(node, rows)
        elif isinstance(node, ast.AnnAssign) and not node.value:
            continue
        elif not isinstance(node, (ast.Import, ast.ImportFrom, ast.Expr)):
            start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            yield node, rows[start - 1 : node.end_lineno]
