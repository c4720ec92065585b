"""Reads what is new in each transcript, a few batches at once, and stores the lessons."""

import hashlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.events import Event, Spent
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted
from regreen_experts.learning.lessons import note_of
from regreen_experts.learning.note_importer import Learned, NoteImporter
from regreen_experts.learning.transcripts.batching import Batch, batches_of
from regreen_experts.learning.transcripts.extraction import Found, lessons_of
from regreen_experts.learning.transcripts.turns import Cursor, Unread, unread_in
from regreen_experts.models import Model
from regreen_memory.upkeep import batches

_AT_ONCE = 3


def learn_transcripts(
    job: Job,
    importer: NoteImporter,
    folder: Path,
    model: Callable[[], Model],
    warn: Callable[[str], None],
) -> Learned:
    """Batches are read side by side, and committed in order, each with its file's cursor."""
    work = list(_unread(job, importer, folder, warn))
    total = sum(bool(batch.passages) for _, batch in work)
    stuck: set[Path] = set()
    done = failed = 0

    def read(path: Path, batch: Batch) -> Found | None:
        if path in stuck:
            return None
        reading.check()
        return lessons_of(reading, model(), batch) if batch.passages else []

    def pass_on(event: Event) -> None:
        # Three models' accounts of their tokens would hide how far the whole has come.
        if isinstance(event, Spent):
            job.emit(event)

    with job.part(heard_by=[pass_on]) as reading, ThreadPoolExecutor(_AT_ONCE) as pool:
        futures = [pool.submit(read, *each) for each in work]
        try:
            for (path, batch), future in zip(work, futures, strict=True):
                if batch.passages:
                    done += 1
                    job.report("learn", f"Reading excerpt {done:,} of {total:,}: {path.name}")
                found = future.result()
                job.check()
                if found is None or path in stuck:
                    failed += bool(batch.passages)
                    stuck.add(path)
                    continue
                notes = [note_of(importer.index, one, "transcript", p.time) for one, p in found]
                importer.take(f"the transcript {path.name}", notes, {_name(path): batch.after})
        finally:
            reading.cancel()
    for path in sorted(stuck):
        warn(f"The model gave no usable answer on {path.name}. The rest of it is left unread.")
    return importer.learned(total, failed)


def _unread(
    job: Job, importer: NoteImporter, folder: Path, warn: Callable[[str], None]
) -> Iterator[tuple[Path, Batch]]:
    paths, files, gate = _files(folder), dict[Path, Unread](), importer.memory.gate()
    for count, path in enumerate(paths, 1):
        job.check()
        job.report("scan", f"Looking through transcript {count:,} of {len(paths):,}")
        cursor = batches.cursor(importer.memory, _name(path), Cursor) or Cursor()
        try:
            unread = unread_in(path, importer.index.sources.root, cursor, gate)
        except (OSError, RegreenError) as error:
            warn(f"Skipped {path}: {getattr(error, 'strerror', error)}.")
            continue
        if broken := [turn for turn in unread.turns if turn.fault]:
            more = f" Also skipped: {counted(len(broken) - 1, 'line')}." if broken[1:] else ""
            warn(f"Skipped {path}:{broken[0].after.lines}: {broken[0].fault}.{more}")
        # The cursor of another project's conversation would only take up room.
        if cursor.lines or any(turn.id or turn.said for turn in unread.turns):
            files[path] = unread
    # A conversation that was resumed starts with a copy of the old one.
    seen = {id for unread in files.values() for id in unread.read_ids}
    for path, unread in files.items():
        turns = [replace(turn, said=()) if turn.id in seen else turn for turn in unread.turns]
        seen |= {turn.id for turn in turns if turn.id}
        yield from ((path, batch) for batch in batches_of(turns, unread.start))


def _files(folder: Path) -> list[Path]:
    if not folder.exists():
        raise RegreenError(f"There is no folder {folder}.")
    found = [folder] if folder.is_file() else folder.rglob("*")
    paths = {path.resolve() for path in found if path.suffix.lower() == ".jsonl" and path.is_file()}
    if not paths:
        raise RegreenError(f"{folder} holds no transcripts: no file's name ends in .jsonl.")
    return sorted(paths)


def _name(path: Path) -> str:
    return f"transcript-{hashlib.sha256(os.fsencode(path)).hexdigest()[:20]}"
