"""A set of characters with one too few or too many, or an affix without its separator."""

import re
from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, brief, shares

_CHARACTER = re.compile(r"\\(?:x..|u.{4}|U.{8}|N\{.*?\}|[0-7]{1,3}|.)|.")


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("string"):
        plain = code.first.text.lower() in ("'", '"', "b'", 'b"')
        if plain and not grammar.is_docstring(code) and not code.inside("interpolation"):
            yield from _of_set(site, code)
    for call in site.nodes("call"):
        affix, name = call["arguments"].first, grammar.callee(call)
        if name in ("startswith", "endswith") and grammar.is_path(affix):
            # `a.bc` starts with `a.b`, and is no part of it.
            seen = {sign: 1.0 for sign in site.clues.signs if sign in "./-_: "}
            for sign, fit in shares(1, dict.fromkeys("./", factor("characters:untested")) | seen):
                terms = (affix.text, site.module.quoted(f'"{sign}"'))
                text = " + ".join(terms if name == "startswith" else terms[::-1])
                yield site.replace("characters.separator", affix, text, fit)


def _of_set(site: PythonSite, code: Code) -> Iterator[Idea]:
    start, end = code.first.end, code.last.start
    members = _CHARACTER.findall(site.module.between(start, end))
    signs = len(members) > 2 and not any(each.isalnum() or each in "{}" for each in members)
    used_as_set = grammar.callee(code.parent.parent).endswith("strip") or (
        code.parent["operators"].type in ("in", "not in") and code is code.parent.last
    )
    if not members or len(set(members)) < len(members) or not (signs or used_as_set):
        return
    extras = dict.fromkeys(
        site.clues.signs, factor("characters:tested") * factor("characters:lone", len(members) == 1)
    )
    if {" ", "\\t", "\\n", "\\r"}.intersection(members):
        extras |= dict.fromkeys((" ", "\\t", "\\n", "\\r"), 1.0)
    extras = {s: weight for s, weight in extras.items() if s not in (*members, code.last.text)}
    for sign, fit in shares(1, extras):
        summary = f"Add {brief(sign)} to {brief(code.text)}"
        edit = site.module.edit(end, end, sign)
        yield site.mutation("characters.add", code, [edit], summary, fit, f"{code.text}+{sign}")
    for member in members if len(members) > 1 else ():
        summary = f"Remove {brief(member)} from {brief(code.text)}"
        edit = site.module.edit(start, end, "".join(each for each in members if each != member))
        yield site.mutation(
            "characters.remove", code, [edit], summary, 1 / len(members), f"{code.text}-{member}"
        )
