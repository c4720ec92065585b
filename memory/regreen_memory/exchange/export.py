"""All notes as JSON that can be imported again, or as a digest for each layer."""

import re
from collections.abc import Iterable, Mapping
from typing import get_args

import msgspec

from regreen_memory.masking import Gate
from regreen_memory.memory import prepared
from regreen_memory.notes.blocks import fenced
from regreen_memory.notes.fields import FORMAT
from regreen_memory.notes.note import Kind, Layer, Note
from regreen_memory.store.ledger import Usage

DIGEST_MARK = "<!-- Written by `regreen memory export`. Edit the notes, not this file. -->"


def note_record(note: Note, usage: Mapping[str, Usage]) -> dict[str, object]:
    """These keys are public."""
    own = usage.get(note.id, Usage())
    return {**msgspec.to_builtins(note), **msgspec.to_builtins(msgspec.structs.asdict(own))}


def export_of(notes: Iterable[Note], usage: Mapping[str, Usage], gate: Gate) -> dict[str, object]:
    # A note that was edited by hand may hold a secret.
    records = [
        note_record(prepared(note, gate), usage) for note in sorted(notes, key=lambda n: n.id)
    ]
    return {
        "format": FORMAT,
        "notes": [{key: own[key] for key in own if key != "path"} for own in records],
    }


def digests_of(notes: Iterable[Note], gate: Gate) -> dict[str, str]:
    """The advice in force, by file name."""
    kept = [prepared(note, gate) for note in notes if note.in_force and note.status != "dead_end"]
    kept.sort(key=lambda note: (note.expert, note.title, note.id))
    digests = {}
    for layer in get_args(Layer):
        parts = [DIGEST_MARK, f"# {layer.capitalize()} notes"]
        for kind in reversed(get_args(Kind)):
            own = [_entry(note) for note in kept if (note.layer, note.kind) == (layer, kind)]
            parts += [f"## {kind.replace('_', ' ').capitalize()}s", *own] if own else []
        digests[f"{layer.upper()}.md"] = "\n\n".join(parts) + "\n"
    return digests


def _entry(note: Note) -> str:
    places = dict.fromkeys(f"`{anchor}`" for anchor in note.anchors)
    facts = ", ".join(filter(None, [f"`{note.id}`", note.expert, *places]))
    prose = re.sub(r"\n{3,}", "\n\n", note.prose)
    diff = note.diff and fenced(note.diff, "diff")
    return "\n\n".join(filter(None, [f"### {note.title}", facts, prose, diff]))
