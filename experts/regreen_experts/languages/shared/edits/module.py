"""A source file with its syntax tree, and the edits to its text."""

from functools import cached_property
from itertools import accumulate

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.languages.shared.edits import Code
from regreen_experts.languages.shared.words import shared_start
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.languages import language_for


class ParsedModule:
    root: Code
    quote: str
    """The one that the file prefers for strings."""

    def __init__(self, index: SymbolIndex, file: str) -> None:
        self.index, self.file, self.language = index, file, language_for(file)
        self.text = index.sources.read(file)
        self.data = self.text.encode()
        self.line_end = line_end(self.text)
        self.outline = index.outline(file)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def line_starts(self) -> list[int]:
        """The byte at which each line starts, and then the file's end."""
        return [0, *accumulate(len(line.encode()) for line in self.lines)]

    def quoted(self, template: str) -> str:
        """A template with the quotes that the file prefers."""
        return template if "'" in template else template.replace('"', self.quote)

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode()

    def line_span(self, code: Code) -> tuple[int, int]:
        """From the start of its first line to the start of the line after its last."""
        end = self.data.find(b"\n", code.end - 1) + 1 or len(self.data)
        return self.data.rfind(b"\n", 0, code.start) + 1, end

    def before(self, code: Code) -> str:
        """What stands before it on its line."""
        return self.between(self.line_span(code)[0], code.start)

    def stands_alone(self, code: Code) -> bool:
        """Whether it has its lines to itself, but for a comment."""
        rest = self.between(code.end, self.line_span(code)[1]).strip()
        is_last = not rest or rest.startswith(self.language.comment)
        return is_last and not self.before(code).strip()

    def edit(self, start: int, end: int, text: str) -> Edit:
        """Puts this text in place of a span, and leaves alone the ends that both share."""
        old = self.between(start, end)
        head = shared_start(old, text)
        tail = shared_start(old[head:][::-1], text[head:][::-1])
        start, end = start + len(old[:head].encode()), end - len(old[len(old) - tail :].encode())
        return Edit(self.file, start, end, text[head : len(text) - tail])

    def removal(self, code: Code) -> Edit:
        """Of the whole lines that it stands on."""
        return Edit(self.file, *self.line_span(code), "")
