"""Notes from git: changes that were reverted, and bug fixes that came with a test.

`learn_history(job, importer)` reads the log, from where it last stopped, into `Commit`s. `reverts`
makes a rejected solution of a commit that a later one took back, and `fixes` a case of a bug fix.
`CurrentCode` anchors each note to today's function, and drops it if the change is gone.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.learning.history import fixes, reverts
from regreen_experts.learning.history.commits import CHANGELOGS, Commit, Reader
from regreen_experts.learning.history.current_code import CurrentCode
from regreen_experts.learning.note_importer import Learned, NoteImporter
from regreen_experts.symbols.languages import all_languages
from regreen_experts.vcs.git import Git
from regreen_memory import Note
from regreen_memory.upkeep import batches

CURSOR = "history"

_MOST_HEADS = 30
_MOST_CASES = 3
"""On one function. Of more, the older ones are about code that has little left of it."""
_MOST_PATHS = 100


class Cursor(Struct, frozen=True):
    heads: tuple[str, ...]
    """The commits up to which the history has been read: one for each branch, roughly."""


def learn_history(job: Job, importer: NoteImporter) -> Learned:
    root = importer.index.sources.root
    git = Git(root)
    if not git.exists:
        raise RegreenError(f"{root} is not in a git repository, so it has no history to read.")
    if not (head := git.head()):
        raise RegreenError(f"git finds no commit in {root}. See what `git log` says there.")
    seen = (batches.cursor(importer.memory, CURSOR, Cursor) or Cursor(())).heads
    unread = [head, *(f"^{commit}" for commit in seen)]
    if not (total := git.count(unread)):
        return Learned()
    reader = Reader()
    paths = [f"*{suffix}" for language in all_languages() for suffix in language.suffixes]
    commits: list[Commit] = []
    for count, entry in enumerate(git.patches(job, unread, [*paths, *CHANGELOGS])):
        if count % 200 == 0:
            job.report("learn", f"Reading commit {count + 1:,} of at most {total:,}")
        commits += filter(None, [reader.read(entry)])
    earlier = list(_earlier(job, git, reader, seen, commits, paths)) if seen and commits else []
    job.report("learn", "Finding the changes in today's code")
    known = importer.memory.store.scan().notes.values()
    rejected = {note.source: note for note in known if note.kind == "rejected_solution"}
    notes = _notes(job, CurrentCode(importer.index, git), commits, earlier, rejected)
    importer.take("git history", notes, {CURSOR: Cursor((head, *seen)[:_MOST_HEADS])})
    return importer.learned(total)


def _earlier(
    job: Job, git: Git, reader: Reader, seen: Sequence[str], new: list[Commit], paths: list[str]
) -> Iterator[Commit]:
    """The commits of earlier runs that the new ones may revert."""
    files = {file for commit in new for file in commit.files}
    if len(files) <= _MOST_PATHS and not reader.has_renames:
        paths = [f":(literal){file}" for file in sorted(files)]
    since = max(0, min(commit.time for commit in new) - reverts.LONGEST_STAY)
    return filter(None, map(reader.read, git.patches(job, [f"--max-age={since}", *seen], paths)))


def _notes(
    job: Job,
    today: CurrentCode,
    commits: list[Commit],
    earlier: list[Commit],
    rejected: dict[str, Note],
) -> list[Note]:
    """`rejected` are the rejected solutions that memory has, by their source."""
    pairs, new = reverts.pairs_in([*commits, *earlier]), {commit.id for commit in commits}
    # Neither half of a revert is a fix: one failed, and the rejected solution tells of the other.
    paired = {commit.id for pair in pairs for commit in pair}
    undone = {tried.id for tried, _ in pairs}
    takes_back: set[str] = set()
    notes: list[Note | None] = []
    for tried, revert in pairs:
        job.check()
        # In a chain of reverts, every second one brings the change back.
        if tried.id not in takes_back:
            takes_back.add(revert.id)
            if revert.id in new and revert.id not in undone:
                notes.append(reverts.note_of(today, tried, revert))
        elif revert.id in new and revert.id not in undone and tried.source in rejected:
            notes.append(reverts.comeback(rejected[tried.source], revert))
    cases: Counter[str] = Counter()
    for commit in commits:
        job.check()
        if commit.id not in paired and (case := fixes.note_of(today, commit)):
            cases[str(case.anchors[0])] += 1
            notes += [case] if cases[str(case.anchors[0])] <= _MOST_CASES else []
    return list(filter(None, notes))
