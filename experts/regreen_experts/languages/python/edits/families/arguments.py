"""Arguments that are swapped, missing or too many."""

import re
from collections.abc import Iterator
from itertools import combinations

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, brief, likeness, shares

_OPTIONS = {
    "get": ("0", '""', "[]", "{}", "False"),
    "pop": ("None", "0", "-1"),
    "getattr": ("None", "False"),
    "next": ("None",),
    "split": ("1", "maxsplit=1"),
    "rsplit": ("1",),
    "replace": ("1",),
    "round": ("1", "2"),
    "enumerate": ("1",),
    "range": ("-1", "2"),
    "sum": ("[]",),
    "int": ("16", "2"),
    "sorted": ("reverse=True", "key=len", "key=str.lower", "key=str", "key=abs"),
    "sort": ("reverse=True", "key=len", "key=str.lower"),
    "max": ("default=0", "default=None", "key=len"),
    "min": ("default=0", "default=None", "key=len"),
    "open": ('encoding="utf-8"', 'newline=""', '"rb"', '"w"'),
    "read_text": ('encoding="utf-8"',),
    "write_text": ('encoding="utf-8"',),
    "decode": ('errors="replace"', 'errors="ignore"'),
    "encode": ('errors="replace"',),
    "splitlines": ("keepends=True",),
    "makedirs": ("exist_ok=True",),
    "mkdir": ("exist_ok=True", "parents=True", "parents=True, exist_ok=True"),
    "unlink": ("missing_ok=True",),
    "dumps": ("sort_keys=True", "ensure_ascii=False", "default=str"),
    "warn": ("stacklevel=2", "stacklevel=3"),
    "zip": ("strict=True",),
    "popitem": ("last=False",),
    "print": ('end=""', "file=sys.stderr"),
    "quote": ('safe=""',),
    "parse_qs": ("keep_blank_values=True",),
    "parse_qsl": ("keep_blank_values=True",),
    "strip": ('"\\n"', '" "'),
    "rstrip": ('"\\n"', '" "', '"\\r\\n"'),
    "lstrip": ('" "', '"\\n"'),
}
_FLAGS = ("re.IGNORECASE", "re.DOTALL", "re.MULTILINE", "re.ASCII")
_NOT_DEFAULT = {"True": ["False"], "False": ["True"], "None": ["True", "False"], "0": ["1"]}
_ONE_TOO_MANY = re.compile(r"(was|were) given|unexpected keyword|multiple values")


def mutations(site: PythonSite) -> Iterator[Idea]:
    for call in site.nodes("call"):
        listed = call["arguments"]
        if listed.type == "argument_list":
            yield from _reordered(site, listed)
            yield from _shortened(site, call)
            for rule, text, fit in _additions(site, call):
                yield _extended(site, rule, call, text, fit)
    for listed in site.nodes("expression_list", "pattern_list", "tuple", "tuple_pattern"):
        if not grammar.is_list_of_types(listed) and listed.parent.type != "comparison_operator":
            yield from _reordered(site, listed)
    for pair in site.nodes("pair"):
        if pair.parent.type == "dictionary_comprehension":
            yield from _reordered(site, pair)


def _reordered(site: PythonSite, listed: Code) -> Iterator[Idea]:
    values = [part["value"] if part.type == "keyword_argument" else part for part in listed.parts]
    values = [value for value in values if "splat" not in value.type]
    if len(values) > 7:
        return
    roles = _roles(site, listed)
    for one, other in combinations(values, 2):
        fit = factor("arguments:any_types") + kinds.agree(
            site.scope.kinds(one), site.scope.kinds(other)
        )
        # An argument that is named like its parameter is in the right place.
        for value, place in ((one, other), (other, one)):
            name = value.text.rpartition(".")[2].strip("_")
            fit *= factor("arguments:named_as_here", name == roles.get(value.start))
            fit *= factor("arguments:named_as_there", name == roles.get(place.start))
        yield site.swap("arguments.swap", listed, one, other, fit / (len(values) - 1))


def _roles(site: PythonSite, listed: Code) -> dict[int, str]:
    """The parameter that each argument of a call is for, by where the argument starts."""
    if listed.type != "argument_list":
        return {}
    call = listed.parent
    roles = {a["value"].start: a["name"].text for a in listed.parts if a.type == "keyword_argument"}
    for signature in site.scope.signatures(call)[:1]:
        for argument, parameter in zip(grammar.positional(call), signature, strict=False):
            roles[argument.start] = grammar.parameter_name(parameter).strip("_")
    return roles


def _shortened(site: PythonSite, call: Code) -> Iterator[Idea]:
    for argument in grammar.arguments(call):
        before, after = argument.sibling(-1), argument.sibling(1)
        start = before.end if before else argument.start
        end = argument.end if before else after.start or call.end - 1
        optional = argument.type == "keyword_argument" or (before and not after)
        rule = "arguments.drop_optional" if optional else "arguments.drop"
        told = site.raised(call) and bool(_ONE_TOO_MANY.search(site.clues.message))
        fit = factor("arguments:one_too_many", told)
        summary = f"Don't pass {brief(argument.text)} to `{grammar.callee(call)}`"
        yield site.mutation(rule, call, [site.module.edit(start, end, "")], summary, fit)
        if argument.type == "list_splat":
            yield site.replace("arguments.unstar", argument, argument.first.text)


def _additions(site: PythonSite, call: Code) -> Iterator[tuple[str, str, float]]:
    scope, name = site.scope, grammar.callee(call)
    # Any default does for a result that is thrown away.
    is_discarded = name == "pop" and grammar.is_statement(call) and grammar.arguments(call)
    for option in ("None",) if is_discarded else _OPTIONS.get(name, ()):
        fit = factor("arguments:none", option == "None") / len(_OPTIONS[name])
        yield "arguments.standard_option", site.module.quoted(option), fit
    takes_flags = grammar.receiver(call).text == "re" and name != "escape"
    if takes_flags and not re.search(r"\bre\.[A-Z]", call.text):
        for flag in _FLAGS:
            yield "arguments.regex_flag", flag if name == "compile" else f"flags={flag}", 1
    signatures = scope.signatures(call)
    for signature in signatures:
        yield from _from_signature(site, call, signature)
        if len(forgotten := _forgotten(site, call, signature)) > 1:
            yield "arguments.pass_all_on", ", ".join(f"{name}={name}" for name in forgotten), 1
    open_ended = not signatures or any(p.text.startswith("**") for s in signatures for p in s)
    for parameter in scope.parameters(call):
        if not re.search(rf"\b{parameter.lstrip('*')}\b", call["arguments"].text):
            if parameter.startswith("*"):
                yield "arguments.pass_rest_on", parameter, 1
            elif open_ended:
                yield "arguments.pass_on_unasked", f"{parameter}={parameter}", 1
    if not signatures and site.raised(call) and "argument" in site.clues.message:
        variables = scope.variables(call)
        yield from (("arguments.missing", variable, 1 / len(variables)) for variable in variables)
    elsewhere = {
        argument.text: 1.0
        for other in site.module.calls.get(name, ())
        for argument in grammar.arguments(other)[len(grammar.positional(call)) :]
        if other is not call and argument.line == argument.end_line and scope.knows(argument, call)
    }
    yield from (("arguments.as_elsewhere", *option) for option in shares(1, elsewhere))


def _forgotten(site: PythonSite, call: Code, signature: list[Code]) -> list[str]:
    """The function's own parameters that the callee also has, and is not given."""
    given = {argument["name"].text for argument in grammar.arguments(call)}
    names = map(grammar.parameter_name, signature[len(grammar.positional(call)) :])
    own = set(site.scope.parameters(call)) - given
    return [name for name in names if name in own and name.isidentifier()]


def _from_signature(
    site: PythonSite, call: Code, signature: list[Code]
) -> Iterator[tuple[str, str, float]]:
    scope = site.scope
    names = scope.names(call)
    for at, parameter in enumerate(signature[len(grammar.positional(call)) :]):
        name, default = grammar.parameter_name(parameter), parameter["value"].text
        if name.startswith("*"):
            continue
        prefix = f"{name}=" if default or at else ""
        need = factor("arguments:mentioned", site.clues.mention(name))
        need *= factor("arguments:required", not default)
        for variable in names:
            if variable.removeprefix("self.").lstrip("_") == name.lstrip("_"):
                yield "arguments.pass_on", prefix + variable, need
            else:
                fit = likeness(variable, name) + factor("arguments:unlike") / len(names)
                yield "arguments.pass_other", prefix + variable, need * fit
        for value in _NOT_DEFAULT.get(default, ()):
            fit = factor("arguments:default_is_none", default == "None")
            yield "arguments.not_default", prefix + value, need * fit


def _extended(site: PythonSite, rule: str, call: Code, text: str, fit: float) -> Idea:
    given = grammar.arguments(call)
    keyword = re.match(r"(\w+)=|\*\*", text)
    if keyword and any(a["name"].text == keyword[1] or a.text == text for a in given):
        fit = 0
    named = [argument for argument in given if argument.type != "dictionary_splat"]
    before = named if keyword else grammar.positional(call)
    if not before:
        at = given[0].start if given else call["arguments"].start + 1
        edit = site.module.edit(at, at, text + (", " if given else ""))
    else:
        last = before[-1]
        own_line = last.line > call.line and not site.module.before(last).strip()
        gap = site.module.line_end + site.module.before(last) if own_line else " "
        edit = site.module.edit(last.end, last.end, f",{gap}{text}")
    name = grammar.callee(call)
    summary = f"Pass {brief(text)} to {brief(name)}"
    return site.mutation(rule, call, [edit], summary, fit, f"{name}({text})")
