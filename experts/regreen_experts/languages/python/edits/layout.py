"""Takes statements out of a file and puts them in, with its indentation and line ends.

In between, code stands at the margin and its lines end in LF. A line that ends inside a string
ends in CR instead, so that nothing indents the next one, which would change the string.
"""

import re

from regreen_experts.core.patch import Edit
from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.module import PythonModule
from regreen_experts.languages.shared.edits import Code


class Layout:
    def __init__(self, module: PythonModule, root: Code) -> None:
        self._module, self._indent = module, module.before
        function = root["definition"] or root
        outer, inner = self._indent(function), self._indent(function["body"].first)
        self._step = inner[len(outer) :] if inner.isspace() else "    "
        """One level of indentation."""

    def source(self, code: Code) -> str:
        """A block, a statement or a part of one, at the margin."""
        if code.line == code.end_line:
            return code.text
        margin = self._indent(code.first if code.type == "block" else grammar.statement_of(code))
        in_string = {
            n for own in code.find("string") for n in range(own.line + 1, own.end_line + 1)
        }
        first, *rest = re.split(r"\r?\n", code.text)
        return first + "".join(
            f"\r{line}" if number in in_string else f"\n{line.removeprefix(margin)}"
            for number, line in enumerate(rest, code.line + 1)
        )

    def under(self, head: str, body: str) -> str:
        return head + ":" + _indented("\n" + body, self._step)

    def laid(self, statement: Code, text: str) -> str:
        """Code at the margin, as it must be written in a statement's place."""
        return re.sub(r"\r\n?|\n", self._module.line_end, _indented(text, self._indent(statement)))

    def insertion(self, statement: Code, text: str, *, after: bool = False) -> Edit:
        module, laid = self._module, self._indent(statement) + self.laid(statement, text)
        start, end = module.line_span(statement)
        if after and module.data[end - 1 : end] != b"\n":
            return Edit(module.file, end, end, module.line_end + laid)
        # A comment stays with the statement under it.
        while not after and start:
            above = module.data.rfind(b"\n", 0, start - 1) + 1
            if not module.data[above:start].lstrip().startswith(b"#"):
                break
            start = above
        at = end if after else start
        return Edit(module.file, at, at, laid + module.line_end)


def _indented(text: str, indent: str) -> str:
    return re.sub(r"\n(?=[^\r\n])", "\n" + indent, text)
