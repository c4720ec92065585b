"""A value of the wrong type, which a conversion mends."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.edits import grammar
from regreen_experts.languages.shared.edits.kinds import Types, kind_of
from regreen_experts.languages.shared.edits.module import Module
from regreen_experts.languages.shared.mutation import Mutation

_GO_USE = re.compile(r"cannot use (.+?) \(.*?type (\S+)\) as (\S+) value")
_GO_MIX = re.compile(r"invalid operation: (.+) \(mismatched types (\S+) and (\S+)\)")
_JAVA = re.compile(
    r"lossy conversion from (\w+) to (\w+)|types: (\S+) cannot be converted to (\S+)"
)


def mutations(module: Module, line: int, message: str) -> Iterator[Mutation]:
    def changed(code: Code, text: str, weight: float) -> Mutation:
        edit = module.edit(code.start, code.end, text)
        return Mutation((edit,), f"Change `{code.text}` to `{text}`", weight)

    def spelled(text: str) -> list[Code]:
        own = module.on_line(line)
        return [grammar.bare(c) for c in own if "".join(c.text.split()) == "".join(text.split())][
            :1
        ]

    for text, given, wanted in _GO_USE.findall(message):
        for code in spelled(text):
            mark = "&" if wanted == f"*{given}" else "*" if given == f"*{wanted}" else ""
            yield changed(code, mark + code.text if mark else f"{wanted}({code.text})", 0.3)
    for text, left, right in _GO_MIX.findall(message):
        for code in spelled(text):
            for side, wanted in ((code["left"], right), (code["right"], left)):
                weight = 0.3 if kind_of(wanted) == "float" else 0.1
                yield changed(side, f"{wanted}({grammar.bare(side).text})", weight)
    types = Types(module)
    for found in _JAVA.finditer(message):
        given, wanted = (own.rpartition(".")[2] for own in found.groups() if own)
        parsers = {"int": "Integer.parseInt(@)", "double": "Double.parseDouble(@)"}
        template = "String.valueOf(@)" if wanted == "String" else f"({wanted}) @"
        template = parsers.get(wanted, template) if given == "String" else template
        for code in module.on_line(line):
            is_whole = code.role == "value" or code.parent.type in (
                "return_statement",
                "argument_list",
            )
            is_whole = is_whole or (
                code.role == "right" and code.parent.type in grammar.ASSIGNMENTS
            )
            if is_whole and code.type not in grammar.LITERALS:
                weight = 0.2 * types.fit(types.of(code), given)
                yield changed(code, grammar.filled(template, code.text), weight)
    for code in module.on_line(line):
        if code.type in ("assignment_statement", "short_var_declaration"):
            sign = grammar.operator(code)
            if sign.text == ":=" and "no new variables" in message:
                yield changed(sign, "=", 0.5)
            elif sign.text == "=" and f"undefined: {code['left'].first.text}\n" in f"{message}\n":
                yield changed(sign, ":=", 0.5)
