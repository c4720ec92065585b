"""What changed from each snapshot to the next."""

from contextlib import suppress
from itertools import filterfalse

from regreen_experts.core.editor_files import is_of_an_editor
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import language_of

_LARGEST_READ = 1 << 20
_SAVED_AT_ONCE = 5


class Edits:
    """A file that was only touched, opened or saved again has not changed."""

    def __init__(self) -> None:
        self._sources: Sources | None = None
        self._held: dict[str, object] = {}
        """The text of code, and a digest of anything else."""

    def since_last(self, sources: Sources) -> dict[str, str]:
        """The changed entries, each with its earlier text if it is code.

        Of the first snapshot, it gives the few files that have just been written, with no text.
        """
        earlier, self._sources = self._sources, sources
        if earlier:
            sources.follow(earlier)
        entries = sources.may_differ(earlier) if earlier else {*sources.stamps, *sources.buffers}
        changed = {}
        for entry in filterfalse(is_of_an_editor, entries):
            before = self._held.pop(entry, None)
            if (now := _content(sources, entry)) is not None:
                self._held[entry] = now
            if earlier and now != before:
                changed[entry] = before if isinstance(before, str) else ""
        if earlier is None:
            new = [entry for entry in self._held if sources.stamps.get(entry) is None]
            return dict.fromkeys(new if len(new) <= _SAVED_AT_ONCE else (), "")
        return changed


def _content(sources: Sources, entry: str) -> object:
    if entry not in sources.entries and entry not in sources.buffers:
        return None
    with suppress(RegreenError, OSError):
        if language_of(entry):
            return sources.read(entry)
        if entry in sources.buffers:
            return hash(sources.data(entry))
        path = sources.root / entry
        if path.is_file() and path.stat().st_size <= _LARGEST_READ:
            return hash(path.read_bytes())
    return (sources.stamps.get(entry),)
