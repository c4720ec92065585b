"""An expected text that a test reads from a file beside the tests."""

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end
from regreen_experts.evidence.comparison import Datum
from regreen_experts.symbols import SymbolIndex, language_of
from regreen_experts.vcs.difference import belongs_to_tests

_SHORTEST = 8
_MOST_FILES = 5000


def in_data_file(index: SymbolIndex, expected: Datum, actual: Datum) -> list[Edit]:
    """Only if the text stands in one place, on lines of its own, or as an input and then again."""
    old, text = _text(expected), _text(actual)
    if not actual.is_string or len(old.strip()) < _SHORTEST:
        return []
    files = [f for f in index.sources.files if not language_of(f) and belongs_to_tests(f)]
    found = []
    for file in files[:_MOST_FILES]:
        content = index.read(file)
        end = line_end(content)
        wanted = old.replace("\n", end)
        at = content.find(wanted)
        while at >= 0:
            after = content[at + len(wanted) :]
            if content[at - 1 : at] in ("", "\n") and (old.endswith("\n") or after[:1] in "\r\n"):
                start = len(content[:at].encode())
                found.append(
                    Edit(file, start, start + len(wanted.encode()), text.replace("\n", end))
                )
            at = content.find(wanted, at + len(wanted))
    is_pair = (
        len(found) == 2 and found[0].file == found[1].file and found[1].start - found[0].end < 20
    )
    return found[-1:] if len(found) == 1 or is_pair else []


def _text(value: Datum) -> str:
    if value.kind == "bytes":
        return value.text.encode("latin-1").decode(errors="replace")
    return value.text if value.kind == "text" else ""
