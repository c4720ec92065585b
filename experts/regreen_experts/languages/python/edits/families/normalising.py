"""A variable that must be brought into shape before it is used."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.conversions import applied, module_of
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea, likeness, shares


def mutations(site: PythonSite) -> Iterator[Idea]:
    for statement in site.statements:
        above, names = statement.sibling(-1), site.scope.newly_set(statement)
        if names and grammar.opens(statement):
            in_loop = statement.parent.parent.type == "for_statement"
            total = 0.03 if in_loop else 0.05 * len(site.statements) ** 0.6
        elif grammar.body_of(above) or site.raised(statement):
            used = {code.text for code in grammar.header(statement)}
            names, total = [n for n in site.scope.variables(statement) if n in used], 0.015
        else:
            # Right after `=`, a conversion that is always made belongs in that statement.
            for name in names:
                yield from _corrected(site, statement, name, 0.008 / len(names))
            continue
        for name in names:
            share = total / len(names) * (1 + site.clues.mention(name))
            for template, weight in shares(share, site.conversions.of(statement, name)):
                if module_of(template) in ("", *site.scope.imported):
                    text = f"{name} = {applied(site.module.quoted(template), name)}"
                    yield site.insert(statement, text, weight)
            yield from _corrected(site, statement, name, share)


def _corrected(site: PythonSite, at: Code, name: str, total: float) -> Iterator[Idea]:
    for (test, text), weight in shares(total, _corrections(site, at, name)):
        yield site.insert(at, site.layout.under(f"if {test}", f"{name} {text}"), weight)


def _corrections(site: PythonSite, at: Code, name: str) -> dict[tuple[str, str], float]:
    scope = site.scope
    found: dict[tuple[str, str], float] = {}
    held = scope.kinds_of(name)
    others = [other for other in scope.names(at) if other != name]
    if "NoneType" in held or not held:
        usual = held - {"NoneType"}
        empties = ((k, empty) for k, empty in kinds.EMPTY.items() if empty != "None")
        values = {site.module.quoted(empty): 1.0 if k in usual else 0.15 for k, empty in empties}
        values |= {other: 0.02 + 2 * likeness(name, other) for other in others}
        found |= {(f"{name} is None", f"= {value}"): w for value, w in values.items()}
    if "int" in held:
        sized = [other for other in others if scope.kinds_of(other) & kinds.SIZED]
        sized += ["self"] if "def __len__" in scope.owner.text else []
        found |= {(f"{name} < 0", f"+= len({whole})"): 0.5 for whole in sized}
    if len(held) > 1:
        for kind in sorted(held & kinds.BUILTINS):
            for text in _CONVERTED.get(kind, ()):
                found[f"isinstance({name}, {kind})", "= " + text.format(name)] = 0.6
        if held & kinds.SEQUENCE:
            found[f"not isinstance({name}, (list, tuple))", f"= [{name}]"] = 0.4
    if held & {"function", "method"}:
        found[f"callable({name})", f"= {name}()"] = 0.6
    return _coercions(site, at, name) | found


def _coercions(site: PythonSite, at: Code, name: str) -> dict[tuple[str, str], float]:
    """A value that comes in another type than the code is written for."""
    scope = site.scope
    known = {*kinds.BUILTINS, *site.module.globals}

    def types(*, failing: bool) -> set[str]:
        held = (value.type.rpartition(".")[2] for value in scope.seen(name, failing=failing))
        return {own for own in map(site.module.spelling, held) if own.partition(".")[0] in known}

    usual = sorted(types(failing=False))
    odd = sorted(types(failing=True).difference(usual))
    tested = [
        code.text
        for code in site.module.tested_types
        if site.module.globals.get(code.text) in ("class", "import") and scope.knows(code, at)
    ]
    targets = {kind: (0.1 + likeness(kind, name)) / len(tested) ** 0.5 for kind in tested}
    targets |= dict.fromkeys(usual if odd else (), 0.4)
    found = {}
    for kind, weight in targets.items():
        found[f"not isinstance({name}, {kind})", f"= {kind}({name})"] = weight
        for other in (other for other in odd if other != kind):
            found[f"isinstance({name}, {other})", f"= {kind}({name})"] = weight
    return found


_CONVERTED = {
    "str": ("[{}]", "{}.encode()", "int({})"),
    "bytes": ("{}.decode()",),
    "int": ("str({})",),
    "tuple": ("list({})",),
    "dict": ("{}.items()",),
}
