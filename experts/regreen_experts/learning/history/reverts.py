"""A commit that a later one took back, known by their lines, as a rejected solution."""

import re
from collections import defaultdict

from msgspec.structs import replace

from regreen_experts.learning.history import messages
from regreen_experts.learning.history.commits import Commit, Line
from regreen_experts.learning.history.current_code import CurrentCode, Placed
from regreen_experts.learning.lines import size, statements
from regreen_experts.notes.retyped import retyped
from regreen_memory import FIX, REASON, TRIED, Hunk, Note, Recalled, body_of

_DAY = 86_400
LONGEST_STAY = 3 * 365 * _DAY
_USUAL_STAY = 365 * _DAY
"""Code that served for longer and was then removed has had its day; it was no mistake."""
_MOST_LINES = 60
_FEWEST_CHARACTERS = 16
_TAKEN_BACK = re.compile(
    r"(?i)\b(?:revert\w*|undo\w*|back(?:ed)? ?out|roll(?:ed)? ?back|restor\w+|regression|broke\w*"
    r"|break(?:s|ing)?)\b|回滚|撤销"
)
_NO_LESSON = re.compile(
    r"(?i)\b(?:wip|temp(?:orary|orarily)?|debug(?:ging)? (?:code|output|prints?|statements?)"
    r"|accident\w*|oops|typos?|lint\w*|pep ?8|style|unused|dead code|clean(?:ed)? ?up|bump\w*"
    r"|no longer (?:needed|necessary|used)|wrong branch|deprecat\w+|drop\w* (?:support|py\w*)"
    r"|ci|dependencies|requirements|comments?|formatting|add\w* tests?)\b"
)
_DEBUGGING = re.compile(
    r"(?:print\w*!?|console\.\w+|fmt\.Print\w*|dbg!|breakpoint)[(\"]|importi?pdb"
)


def pairs_in(commits: list[Commit]) -> list[tuple[Commit, Commit]]:
    """Each commit that reverts another, after that one. `commits` are newest first."""
    waiting: dict[tuple[bool, Line], list[Commit]] = defaultdict(list)
    pairs = []
    for commit in reversed(commits):
        removed, added = commit.lines
        marks = [*((False, line) for line in removed), *((True, line) for line in added)]
        olds = (old for is_added, line in marks for old in waiting.get((not is_added, line), ()))
        if undone := [old for old in olds if _undoes(commit, old)]:
            pairs.append((max(undone, key=lambda old: (_count(old), old.time, old.id)), commit))
        # Whatever reverts a commit has all of its lines, so one is enough to find it by.
        if marks:
            waiting[max(marks, key=lambda mark: (len(mark[1][1]), mark))].append(commit)
    return pairs


def _undoes(commit: Commit, old: Commit) -> bool:
    """All of the old change is taken back. A commit that also does more may only refine it."""
    (removed, added), (old_removed, old_added) = commit.lines, old.lines
    if not (old_added <= removed and old_removed <= added):
        return False
    stay = commit.time - old.time
    if _TAKEN_BACK.search(commit.message):
        return 3 * _count(old) >= 2 * _count(commit) and stay <= LONGEST_STAY
    return _count(old) == _count(commit) and stay <= _USUAL_STAY


def _count(commit: Commit) -> int:
    return sum(map(len, commit.lines))


def note_of(today: CurrentCode, tried: Commit, revert: Commit) -> Note | None:
    changed = tried.lines[0] | tried.lines[1]
    if any(_NO_LESSON.search(commit.first_line) for commit in (tried, revert)):
        return None
    if sum(len(own) for _, own in changed if not _DEBUGGING.match(own)) < _FEWEST_CHARACTERS:
        return None
    if sum(map(size, revert.hunks)) > _MOST_LINES:
        return None
    if (placed := today.place(revert.hunks) or today.place_by_name(revert)) is None:
        return None
    hunks = list(map(_reversed, placed.hunks))
    title = messages.subject(tried.message)
    note = Note(
        kind="rejected_solution",
        title=title if " " in title else f"A change to {placed.functions[0].name}",
        body=body_of(
            "", {TRIED: "", REASON: _reason(tried, revert)}, hunks=hunks, diff_under=TRIED
        ),
        source=revert.source,
        created=revert.date,
        confidence=0.8,
        anchors=placed.anchors,
    )
    return None if _is_back(today, placed, note) else note


def comeback(rejected: Note, commit: Commit) -> Note:
    """A case that supersedes the note on a revert which was itself reverted."""
    said = {FIX: f"Commit {commit.id[:10]} made this change again, after it had been reverted."}
    return Note(
        kind="case",
        title=f"Brought back: {rejected.title}",
        body=body_of("", said, hunks=rejected.hunks),
        source=commit.source,
        created=commit.date,
        confidence=0.8,
        anchors=rejected.anchors,
    )


def _is_back(today: CurrentCode, placed: Placed, note: Note) -> bool:
    """A later commit may have mended the change. The editor would then warn of good code."""
    return any(
        retyped(today.index, symbol.file, {symbol: [Recalled(note)]})
        or any(
            _is_new(hunk) and today.holds(symbol, hunk.added)
            for hunk in note.hunks
            if (hunk.file, hunk.symbol) == (symbol.file, symbol.name)
        )
        for symbol in placed.functions
    )


def _is_new(hunk: Hunk) -> bool:
    return not set(statements(hunk.file, hunk.added)) <= set(statements(hunk.file, hunk.before))


def _reason(tried: Commit, revert: Commit) -> str:
    subject = messages.subject(revert.message)
    # git's own subject only quotes the commit that it reverts.
    own = "" if re.match(r"(?i)revert\w* ?(?:[\"']|$)", subject) else subject
    said = ". ".join(filter(None, (own, messages.explanation(revert.message)))).rstrip(".")
    facts = f"{revert.id[:10]} reverted {tried.id[:10]}"
    return f"{said}. ({facts})" if said else f"Commit {facts}, and gave no reason."


def _reversed(hunk: Hunk) -> Hunk:
    lines: list[str] = []
    held: list[str] = []
    for line in hunk.lines:
        if line[0] == "-":
            held.append("+" + line[1:])
        elif line[0] == "+":
            lines.append("-" + line[1:])
        else:
            lines += [*held, line]
            held = []
    return replace(hunk, lines=(*lines, *held))
