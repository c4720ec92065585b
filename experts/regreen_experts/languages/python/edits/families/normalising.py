"""A variable that must be brought into shape before it is used."""

from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.conversions import applied, module_of
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, likeness, shares

_ALWAYS = "normalising.convert"
_IF = "normalising.correct"


def mutations(site: PythonSite) -> Iterator[Idea]:
    for statement in site.statements:
        above, names = statement.sibling(-1), site.scope.newly_set(statement)
        converts = bool(names) and grammar.opens(statement)
        if not converts and (grammar.body_of(above) or site.raised(statement)):
            used = {code.text for code in grammar.header(statement)}
            names, converts = [n for n in site.scope.variables(statement) if n in used], True
        for name in names:
            fit = factor("normalising:mentioned", site.clues.mention(name)) / len(names)
            # Right after `=`, a conversion that is always made belongs in that statement.
            if converts:
                yield site.later(
                    _ALWAYS, statement, partial(_converted, site, statement, name, fit), fit
                )
            else:
                fit *= factor("normalising:just_set")
            yield site.later(_IF, statement, partial(_corrected, site, statement, name, fit), fit)


def _converted(site: PythonSite, at: Code, name: str, share: float) -> Iterator[Idea]:
    def converted(template: str, fit: float) -> Iterator[Idea]:
        if module_of(template) in ("", *site.scope.imported):
            text = f"{name} = {applied(site.module.quoted(template), name)}"
            yield site.insert(_ALWAYS, at, text, fit)

    return site.best_first(_ALWAYS, at, site.conversions.of(at, name), converted, share)


def _corrected(site: PythonSite, at: Code, name: str, share: float) -> Iterator[Idea]:
    for (test, text), fit in shares(share, _corrections(site, at, name)):
        yield site.insert(_IF, at, site.layout.under(f"if {test}", f"{name} {text}"), fit)


def _corrections(site: PythonSite, at: Code, name: str) -> dict[tuple[str, str], float]:
    scope = site.scope
    found: dict[tuple[str, str], float] = {}
    held = scope.kinds_of(name)
    others = [other for other in scope.names(at) if other != name]
    if "NoneType" in held or not held:
        usual = held - {"NoneType"}
        empties = ((k, empty) for k, empty in kinds.EMPTY.items() if empty != "None")
        values = {
            site.module.quoted(empty): factor("default:unknown_type", k not in usual)
            for k, empty in empties
        }
        values |= {
            other: factor("default:alike") * (0.01 + likeness(name, other)) for other in others
        }
        found |= {(f"{name} is None", f"= {value}"): w for value, w in values.items()}
    if "int" in held:
        sized = [other for other in others if scope.kinds_of(other) & kinds.SIZED]
        sized += ["self"] if "def __len__" in scope.owner.text else []
        found |= {
            (f"{name} < 0", f"+= len({whole})"): factor("normalising:from_the_end")
            for whole in sized
        }
    if len(held) > 1:
        for kind in sorted(held & kinds.BUILTINS):
            for text in _CONVERTED.get(kind, ()):
                found[f"isinstance({name}, {kind})", "= " + text.format(name)] = factor(
                    "normalising:seen_type"
                )
        if held & kinds.SEQUENCE:
            found[f"not isinstance({name}, (list, tuple))", f"= [{name}]"] = factor(
                "normalising:seen_type"
            )
    if held & {"function", "method"}:
        found[f"callable({name})", f"= {name}()"] = factor("normalising:seen_type")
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
    targets = {
        kind: factor("normalising:tested_type") * (0.1 + likeness(kind, name)) / len(tested) ** 0.5
        for kind in tested
    }
    targets |= dict.fromkeys(usual if odd else (), factor("normalising:seen_type"))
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
