"""Brings notes in from files, as one batch: all of it or, after an error, none."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from regreen_memory.exchange import debugmind
from regreen_memory.exchange.export import DIGEST_MARK
from regreen_memory.exchange.lessons import lessons_in
from regreen_memory.memory import Memory, prepared
from regreen_memory.notes import markdown
from regreen_memory.notes.errors import Malformed, NoteError
from regreen_memory.notes.fields import flag, keyed, moment, note_of, number, readable_format
from regreen_memory.notes.note import Note
from regreen_memory.store.folders import locked
from regreen_memory.store.ledger import Usage

Incoming = tuple[Note, Usage]

_MAX_BYTES = 200_000_000


def read(path: Path, read_log: debugmind.ReadLog) -> list[Incoming]:
    """The notes in a file, or in the JSON and Markdown files of a folder."""
    try:
        if path.is_dir():
            files = sorted(p for p in path.iterdir() if p.suffix.lower() in (".json", ".md"))
            return [each for file in files for each in read(file, read_log)]
        if path.stat().st_size > _MAX_BYTES:
            raise NoteError(f"{path} is over {_MAX_BYTES:,} bytes. Split it.")
        text = path.read_text("utf-8-sig")
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            return list(_in_json(json.loads(text), path, read_log))
        if text.lstrip().startswith(DIGEST_MARK):
            raise NoteError(f"{path} is a digest, which leaves much out. Import the JSON export.")
        if re.match(r"(?i)\s*---\s*\n(?:(?!---).*\n)*?kind *:", text):
            return [(markdown.parse(text, ""), Usage())]
        if debugmind.HEADER.search(text):
            case = debugmind.case_in(text)
            return [(debugmind.note_from(case, read_log), _usage(case))]
        return [(note, Usage()) for note in lessons_in(text, path.name)]
    except OSError as error:
        raise NoteError(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise NoteError(f"{path} is not UTF-8. Save it in that encoding.") from error
    except json.JSONDecodeError as error:
        raise NoteError(f"{path}:{error.lineno}: It is not JSON: {error.msg}.") from error
    except RecursionError:
        raise NoteError(f"{path} nests too deeply to be an export.") from None
    except (Malformed, ValueError) as error:
        raise NoteError(f"{path}: {str(error).rstrip('.')}.") from error


def bring_in(memory: Memory, incoming: Iterable[Incoming], action: str = "import") -> list[Note]:
    """Add the notes that are not there yet. What is there is never changed."""
    # An id made from the content gives two branches that import one file the same files.
    named = [(replace(n, id=n.id or _content(n), path=""), own) for n, own in incoming]
    gate = memory.gate()
    ready = [(prepared(note, gate), own) for note, own in named]
    with locked(memory.folders):
        known = dict(memory.store.scan().notes)
        contents = set(map(_content, known.values()))
        added: list[Note] = []
        usage: dict[str, Usage] = {}
        for note, own in ready:
            if _is_another(known.get(note.id), note):
                note = replace(note, id=f"{note.id[:100]}-{_content(note)}")
            is_copy = _content(note) in contents and note.created is None
            if note.id not in known and not is_copy:
                known[note.id] = note
                contents.add(_content(note))
                added.append(note)
                usage |= {note.id: own} if own != Usage() else {}
        return memory.write(action, added, memory.ledger.changes_for(usage))


def _is_another(namesake: Note | None, note: Note) -> bool:
    """Two tools may both count their cases from 1."""
    if namesake is None or not note.created or not namesake.created:
        return False
    return namesake.title != note.title and namesake.created != note.created


def _content(note: Note) -> str:
    words = f"{note.kind} {note.layer} {note.title} {note.body} {note.anchors}".lower().split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:10]


def _in_json(document: object, path: Path, read_log: debugmind.ReadLog) -> Iterator[Incoming]:
    top = keyed(document) if isinstance(document, dict) else {"cases": document}
    records = top.get("notes", top.get("cases"))
    if not isinstance(records, list):
        raise NoteError(f"{path} has no list of `notes` (Regreen's) or `cases` (DebugMind's).")
    if "notes" in top and "format" in top:
        readable_format(top["format"])
    for at, record in enumerate(records, 1):
        try:
            fields = keyed(record)
            note = note_of(fields) if "notes" in top else debugmind.note_from(fields, read_log)
            yield note, _usage(fields)
        except (Malformed, ValueError) as error:
            raise Malformed(f"entry {at}: {error}") from error


def _usage(fields: Mapping[str, Any]) -> Usage:
    hits = number(fields.get("hits", fields.get("hit_count", 0)))
    if not 0 <= hits < 1e9:
        raise ValueError(f"{hits} is no count of hits")
    last = fields.get("last_hit", fields.get("last_used_at"))
    return Usage(int(hits), moment(last) if last else None, flag(fields.get("decayed", False)))
