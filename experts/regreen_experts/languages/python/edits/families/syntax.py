"""Small repairs for a file that does not parse. With no tree to trust, these work on text."""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator
from difflib import get_close_matches

from regreen_experts.core.patch import Edit
from regreen_experts.languages.python.edits.module import PythonModule
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Mutation, brief

_TOKEN = re.compile(r"""\w+|"[^"]*"|'[^']*'|[-+*/<>=!&|:]+|\S""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_RESPELT = {
    "=": "==", "=<": "<=", "=>": ">=", "<>": "!=", "===": "==", "!==": "!=", "&&": "and",
    "++": " += 1", "--": " -= 1", ";": ":", "!": "not ", "==": "=", "elseif": "elif", ".": ",",
    "“": '"', "”": '"', "‘": "'", "’": "'", "（": "(", "）": ")", "，": ",", "：": ":",
    "||": "or",
}  # fmt: skip
_MOST_PARSES = 400


def mutations(module: PythonModule) -> Iterator[Mutation]:
    error = error_in(module.text)
    if error is None:
        return
    lines = module.lines
    blamed = min(error.lineno or 1, len(lines)) - 1
    above = [at for at in range(blamed - 1, -1, -1) if lines[at].strip()][:2]
    below = [at for at in range(blamed + 1, len(lines)) if lines[at].strip()][:6]
    nearness = {blamed: 1.0} | dict(
        zip(above, (factor("syntax:line_above"), factor("syntax:two_above")), strict=False)
    )
    nearness |= dict.fromkeys(
        below if "never closed" in error.msg else (), factor("syntax:line_below")
    )
    ideas = [
        (weight * near, at, new)
        for at, near in nearness.items()
        for new, weight in _retyped(lines, at)
    ]
    for likelihood, at, new in sorted(ideas, key=lambda idea: -idea[0])[:_MOST_PARSES]:
        head, old = "".join(lines[:at]), lines[at].rstrip("\r\n")
        if error_in(head + new + module.text[len(head) + len(old) :]) is None:
            start = len(head.encode())
            summary = f"Replace {brief(old.strip())} with {brief(new.strip())}"
            if old.strip() == new.strip():
                summary = f"Correct the indentation of {brief(new.strip())}"
            edit = Edit(module.file, start, start + len(old.encode()), new)
            yield Mutation(
                (edit,), summary, factor("syntax.retype") * likelihood, "syntax.retype", slow=True
            )


def error_in(text: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        return error
    return None


def _retyped(lines: list[str], at: int) -> Iterator[tuple[str, float]]:
    line = lines[at].rstrip("\r\n")
    tokens = list(_TOKEN.finditer(line))
    tokens = tokens[: next((n for n, token in enumerate(tokens) if token[0] == "#"), len(tokens))]
    if not tokens:
        return
    code, comment = line[: tokens[-1].end()], line[tokens[-1].end() :]
    nearby = (near for near in lines[max(0, at - 8) : at + 4] if near.strip())
    indents = {near[: len(near) - len(near.lstrip())] for near in nearby}
    for indent in sorted(indents | {indent + "    " for indent in indents}):
        moved = abs(len(indent.expandtabs(4)) - len(line.expandtabs(4)) + len(line.lstrip()))
        yield indent + line.lstrip(), 1 / (1 + moved)
    yield code + ":" + comment, 1.0
    yield code.replace("else if", "elif") + comment, 1.0
    yield re.sub(r"\bprint (.*)", r"print(\1)", code) + comment, 1.0
    yield re.sub(r"[“”]", '"', re.sub(r"[‘’]", "'", line)), 1.0
    for token in tokens:
        before, text, after = line[: token.start()], token[0], line[token.end() :]
        last = token is tokens[-1] or not code[token.end() :].strip(" :,)]}")
        inside = factor("syntax:within_line", not last)
        for closer in ")]}\"'":
            yield before + text + closer + after, factor("syntax:closer") * inside
        yield before + text + "," + after, factor("syntax:comma")
        if not text[0].isalnum():
            yield before + after, factor("syntax:stray") * inside
        if text in _CLOSERS.values():
            for closer in _CLOSERS.values():
                yield before + closer + after, factor("syntax:closer")
        if text in _RESPELT:
            yield before + _RESPELT[text] + after, factor("syntax:respelt")
        if text.isidentifier():
            for word in get_close_matches(text, keyword.kwlist, n=2, cutoff=0.65):
                yield before + word + after, factor("syntax:respelt")
            if after.startswith(" "):
                yield before + text + " =" + after, factor("syntax:lost_sign")
                yield before + text + "(" + after[1:], factor("syntax:lost_sign")
