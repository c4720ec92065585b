"""One-line bugs for real functions. Most would compile; some are beyond any edit of the search."""

import re
from collections import defaultdict
from functools import cache, partial

from regreen_experts.languages.adapter import adapter_of
from regreen_experts.languages.shared.edits.curly.kinds import Types
from regreen_experts.languages.shared.edits.curly.module import CurlyProject
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits

TURNED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "+": "-", "-": "+", "*": "+", "/": "*"}
TURNED |= {"&&": "||", "||": "&&", "==": "!=", "!=": "==", "===": "!==", "!==": "==="}
TURNED |= {"true": "false", "false": "true", "+=": "="}
PATTERNS = {
    "boundary": (r"(?<= )[<>]=?(?= )", lambda m: TURNED[m[0]]),
    "equality": (r"(?<= )[!=]==?(?= )", lambda m: TURNED[m[0]]),
    "arithmetic": (r"(?<=[\w)] )([-+*/]|\+=)(?= [\w(])", lambda m: TURNED[m[0]]),
    "and, or": (r"&&(?= )|(?<=[\w)] )\|\|", lambda m: TURNED[m[0]]),
    "negation": (r"(?<=[ (])!(?=\w)", lambda m: ""),
    "boolean": (r"\b(true|false)\b", lambda m: TURNED[m[0]]),
    "off by one": (r" [-+] 1(?=[\]),;])", lambda m: ""),
    "constant": (r"(?<![\w.])\d{1,3}(?![\w.])", lambda m: str(int(m[0]) + 1)),
    "arguments": (
        r"(?<=\w\()(?<!min\()(?<!max\()(?<!als\()([a-z]\w*), ([a-z]\w*)(?=\))",
        lambda m: f"{m[2]}, {m[1]}",
    ),
    "variable": (r"(?<=[-+<>=] )[a-z]\w*(?=[;),\]]| [^=])", None),
}
OMISSIONS = {
    "lost statement": (r"(?m)^[ \t]+[\w.\[\]]+( [-+*]?= .+|\+\+|--|\(.*\));\n", lambda m: ""),
    "lost operand": (r" ([-+*/]|&&|\|\|) [a-z][\w.]*(\[\w+\])?(?=[;),])", lambda m: ""),
    "lost branch": (r"(?m)^([ \t]+)if .*\{\n.*\n\1\}\n", lambda m: ""),
}


def slips(index, chooser, patterns):
    """For each kind, every place: the function, and its file's text with the slip."""
    found, project = defaultdict(list), cache(partial(CurlyProject, index))
    for symbol in index.symbols():
        edits = adapter_of(symbol.file).edits
        is_ours = isinstance(edits, CurlyEdits) and index.is_source(symbol.file, symbol.line)
        if symbol.kind != "function" or not is_ours:
            continue
        module, body = project(edits.dialect).module(symbol.file), index.text(symbol)
        code = re.sub(r"""//.*|/\*(?s:.*?)\*/|"(\\.|[^"\\\n])*"|'.*?'|`.*?`""", blanked, body)
        code = re.sub(r"(?m)^.*\b(throw|panic|assert).*|\A[^{]*", blanked, code)
        start, types = module.text.index(body), Types(module)
        for kind, (pattern, slip) in patterns.items():
            for place in re.finditer(pattern, code):
                byte = len(module.text[: start + place.start()].encode())
                text = slip(place) if slip else other(module, types, place[0], byte, chooser)
                if text != place[0] and is_typed(module, types, kind, byte):
                    head, tail = start + place.start(), start + place.end()
                    found[kind].append((symbol, module.text[:head] + text + module.text[tail:]))
    return found


def blanked(found):
    return re.sub(r"[^\n]", "#", found[0])


def other(module, types, name, byte, chooser):
    """Another local variable or parameter of the same type."""
    own = module.variables.at(name, byte)
    names = [
        v.name
        for v in module.variables.all
        if own
        and own.start != byte
        and byte in v.scope
        and not (v.is_global or v.kind == "field")
        and types.of_variable(v) == types.of_variable(own)
        and (types.of_variable(v) or not module.dialect.typed)
    ]
    return chooser.choice(names or [name])


def is_typed(module, types, kind, byte):
    code = module.code_at(byte)
    if kind == "arithmetic":
        return types.kind(code) != "text"
    if kind == "arguments" and module.dialect.typed:
        return len({types.of(part) for part in code.parent.parts}) == 1
    return True
