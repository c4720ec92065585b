"""The notes for a person who leafs through them. Nothing here reads code for every note."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from regreen.api.notes import reported
from regreen.api.workspace import Workspace
from regreen_memory import Note
from regreen_memory.notes.note import Relation

_MOST_RECALLED = 20


class Link(Struct, frozen=True):
    source: str
    relation: Relation
    target: str


class Browsing:
    """The notes at one moment."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._memory = workspace.notes.memory
        self._memory.refresh()
        catalog = self._memory.catalog
        self.notes, self.broken = catalog.notes, catalog.broken

    def find(self, words: str) -> list[Note]:
        """Newest first. With words: what recall gives, then every note that has them all."""
        notes = sorted(self.notes.values(), key=lambda note: (-note.timestamp, note.id))
        if not (wanted := words.casefold().split()):
            return notes
        recalled = self._workspace.notes.search(words, limit=_MOST_RECALLED)
        # Recall leaves out wrong and superseded notes, which a person must still be able to find.
        literal = [note for note in notes if has_words(note, words)]
        named = [note for note in literal if [note.id] == wanted]
        found = [*named, *(each.note for each in recalled), *literal]
        return list({note.id: note for note in found}.values())

    def links(self) -> dict[str, list[Link]]:
        """For each linked note, its links either way. One to a note that is gone is left out."""
        links = defaultdict(list)
        for note in self.notes.values():
            for relation, targets in note.links.items():
                for target in dict.fromkeys(targets):
                    if target in self.notes and target != note.id:
                        link = Link(note.id, relation, target)
                        links[note.id].append(link)
                        links[target].append(link)
        return dict(links)

    @reported()
    def unlink(self, link: Link) -> Note:
        def unlinked(note: Note) -> Note:
            kept = tuple(id for id in note.links.get(link.relation, ()) if id != link.target)
            links = note.links | {link.relation: kept}
            return replace(note, links={relation: ids for relation, ids in links.items() if ids})

        return self._memory.change(link.source, "unlink", unlinked)


def has_words(note: Note, words: str) -> bool:
    text = " ".join([note.id, note.title, note.body, *note.tags, *map(str, note.anchors)])
    return all(map(text.casefold().__contains__, words.casefold().split()))
