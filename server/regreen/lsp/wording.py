"""Plain sentences about failures and notes, for diagnostics, messages and menus."""

from collections.abc import Iterable, Sequence

from regreen.api import (
    CAUSE,
    FIX,
    REASON,
    Cause,
    Failure,
    Note,
    Recalled,
    Run,
    Suspect,
    counted,
    file_of,
    function_id,
    split_id,
    test_name,
)
from regreen.lsp.failing import Failing

_LINES, _WIDTH = 8, 300
_CHANGED_LINES = 10
_STEPS = 2


def short(text: str, width: int = 160) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def sentence(text: str) -> str:
    text = short(text, _WIDTH)
    return text if not text or text.endswith(tuple(".!?…。！？")) else f"{text}."


def tests(ids: Sequence[str]) -> str:
    if len(ids) == 1:
        return test_name(ids[0])
    return f"{len(ids)} tests" if ids else "the tests"


def outcome(run: Run) -> str:
    failed, passed = len({failure.test for failure in run.failures}), len(run.passed)
    skipped = sum(outcome == "skipped" for outcome in run.outcomes.values())
    parts = zip((failed, passed, skipped), ("failed", "passed", "skipped"), strict=True)
    counts = ", ".join(f"{number} {word}" for number, word in parts if number)
    return f"{counts or 'No test ran'}."


def error(failure: Failure) -> str:
    name, message = failure.exception.rpartition(".")[2], failure.message.strip()
    if name == "AssertionError" and message.startswith("assert"):
        return message
    return ": ".join(filter(None, (name, message)))


def failing(group: Sequence[Failing]) -> str:
    """`group` is one test function, with one or more sets of parameters."""
    if (cause := group[0].cause) is None:
        return _failure(group)
    steps = [f"Next: {step}" for step in cause.next_steps[:_STEPS]]
    return "\n".join([cause.explanation, *[_failure(group)] * bool(group[0].failure), *steps])


def _failure(group: Sequence[Failing]) -> str:
    first, more = group[0], len(group) - 1
    name = test_name(first.test)
    if first.failure is None:
        others = f" and {counted(more, 'more case')}" if more else ""
        return f"{name}{others} failed in your last run."
    lines = [line.rstrip() for line in error(first.failure).splitlines() if line.strip()]
    lines = [line if len(line) <= _WIDTH else line[:_WIDTH] + "…" for line in lines]
    stage = {"setup": "In set-up: ", "teardown": "In teardown: ", "collect": "Can't be run: "}
    text = stage.get(first.failure.phase, "") + "\n".join(lines[:_LINES])
    text += "\n…" if lines[_LINES:] else ""
    if first.failure.phase == "collect" and (frames := first.failure.frames):
        text += f"\nAt {frames[-1].file}:{frames[-1].line}." * (frames[-1].file != first.file)
    if first.symbol is None and first.file != file_of(first.test):
        stopped = sorted("any test" if each.test == "." else each.test for each in group)
        text += f"\nIt keeps {_some(stopped)} from running."
    elif split_id(first.test)[2]:
        text += f"\nIn {short(name)}" + (f" and {counted(more, 'more case')}." if more else ".")
    return text


def broke(failures: Sequence[Failing]) -> str:
    """For the line of an edit."""
    names = list(dict.fromkeys(test_name(function_id(each.test)) for each in failures))
    first = next((each for each in failures if each.cause), failures[0])
    said = error(first.failure).partition("\n")[0] if first.failure else ""
    text = f"This edit broke {_some(names)}" + (f": {short(said)}" if said else ".")
    return f"{text}\n{first.cause.explanation}" if first.cause else text


def _some(names: Sequence[str]) -> str:
    if names[2:]:
        return f"{names[0]} and {counted(len(names) - 1, 'other')}"
    return " and ".join(names)


def explanation(causes: Iterable[Cause]) -> str:
    return " ".join(dict.fromkeys(each.explanation for each in causes if each.name != "unknown"))


def changed_lines(diff: str, too_many: str) -> list[str]:
    """A diff that fits in a message."""
    headers = ("--- a/", "--- /dev/null", "+++ b/")
    signed = (line for line in diff.splitlines() if line.startswith(("+", "-")))
    lines = [line for line in signed if not line.startswith(headers)]
    return lines if len(lines) <= _CHANGED_LINES else [too_many]


def suspect(each: Suspect) -> str:
    reasons = "; ".join(reason.rstrip(".") for reason in each.reasons)
    return f"{each.symbol.name}: {reasons}" if reasons else each.symbol.name


def when(note: Note) -> str:
    return note.created.astimezone().date().isoformat() if note.created else ""


def seen_before(case: Recalled) -> str:
    note = case.note
    stale = "the code has changed since" if case.stale else ""
    remarks = ", ".join(filter(None, (when(note), stale)))
    cause, fix = note.section(CAUSE), note.section(FIX)
    if not fix and (added := [line.strip() for hunk in note.hunks for line in hunk.added]):
        fix = "; ".join(filter(None, added))
    seen = f"Seen before ({remarks})." if remarks else "Seen before."
    why = f"Cause: {sentence(cause)}" if cause else sentence(note.title)
    return " ".join([seen, why, f"Fix: {sentence(fix)}" if fix else ""]).strip()


def why_rejected(note: Note) -> str:
    return note.section(REASON) or note.section("")


def rejected_before(note: Note) -> str:
    date = f" on {when(note)}" if note.created else ""
    return f"This fix was rejected{date}: {sentence(why_rejected(note) or note.title)}"
