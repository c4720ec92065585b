"""Notes from the trajectory of a run. Runs wait in a queue on disk, so that an exit loses none."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import first_line
from regreen_experts.learning import lessons
from regreen_experts.learning.note_importer import Learned, NoteImporter
from regreen_experts.models import Model
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.symbols import SymbolIndex
from regreen_memory import Note

SHORTEST, LONGEST = 300, 8192
_MOST_WAITING = 50
_MOST_DIFF_LINES = 20


class Queue:
    """An empty file for each run, named by its id."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, run: Trajectory) -> None:
        if run.status in ("passing", "flaky") or len(account_of(run)) < SHORTEST:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{run.id}.run").touch()
        for id in self.ids()[:-_MOST_WAITING]:
            self.remove(id)

    def ids(self) -> list[str]:
        """Oldest first."""
        return sorted(path.stem for path in self.folder.glob("*.run"))

    def remove(self, id: str) -> None:
        (self.folder / f"{id}.run").unlink(missing_ok=True)


def distil(
    job: Job,
    importer: NoteImporter,
    queue: Queue,
    trajectory: Callable[[str], Trajectory],
    model: Callable[[], Model],
) -> Learned:
    """Each run is a batch. One that gets no usable answer is given up; a dead model loses none."""
    ids, failed = queue.ids(), 0
    for count, id in enumerate(ids, 1):
        job.check()
        job.report("learn", f"Distilling run {count} of {len(ids)}")
        run = None
        # It may have made room for newer ones.
        with suppress(RegreenError):
            run = trajectory(id)
        if run is not None:
            found = lessons.lessons_in(job, model(), "run", account_of(run))
            failed += found is None
            notes = [_note(importer.index, run, each) for each in found or () if _fits(run, each)]
            importer.take(f"run {id}", notes)
        if not importer.dry_run:
            queue.remove(id)
    return importer.learned(len(ids), failed)


def account_of(run: Trajectory) -> str:
    """What matters most comes first, as the end may be cut."""
    return "\n".join(_lines(run))[:LONGEST]


def _lines(run: Trajectory) -> Iterator[str]:
    if run.words:
        yield f"Request: {run.words[:1500]}"
    for failure in run.failures[:3]:
        yield f"Failing test: {failure.test}: {failure.exception}: {failure.message.strip()[:400]}"
    yield f"Outcome ({run.status}): {run.message[:1500]}"
    if run.diff:
        yield f"Offered change: {run.summary}"
        yield from _changed_lines(run.diff)
    if run.decision:
        yield f"The user {run.decision} it. {run.reason}".strip()
    yield from _failed_attempts(run)


def _failed_attempts(run: Trajectory) -> Iterator[str]:
    # The search tries edits blindly, so that its failures tell nothing.
    for tried in run.attempts:
        if not tried.offered and tried.rung != "search":
            yield f"Tried: {first_line(tried.summary)}"
            yield from _changed_lines(tried.diff)
            yield f"Result ({tried.verdict}): {' '.join(tried.reason.split())[:400]}"


def _changed_lines(diff: str) -> list[str]:
    lines = [line for line in diff.splitlines() if line[:1] in ("+", "-")]
    return [line[:200] for line in lines if not line.startswith("--- ")][:_MOST_DIFF_LINES]


def _fits(run: Trajectory, lesson: lessons.Lesson) -> bool:
    """A small model may call the very fix a rejected solution."""
    if lesson.kind != "rejected_solution" or run.decision == "rejected":
        return True
    return lessons.quotes(lesson, "\n".join([run.words, *_failed_attempts(run)]))


def _note(index: SymbolIndex, run: Trajectory, lesson: lessons.Lesson) -> Note:
    places = [(each.file, each.symbol) for each in run.suspects[:5]]
    places += [target.partition("::")[::2] for target in run.targets]
    likely = [symbol for file, name in places if (symbol := index.outline(file).named(name))]
    note = lessons.note_of(index, lesson, "run", run.started, likely)
    anchors = note.anchors or tuple(anchor_of(index, symbol) for symbol in likely[:1])
    # One run is no ground for a rule that every later repair is told.
    kind = "pitfall" if note.kind == "constraint" and not anchors else note.kind
    return replace(note, kind=kind, anchors=anchors)
