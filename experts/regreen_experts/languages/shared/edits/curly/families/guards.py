"""A case that was forgotten: null, empty, zero or negative."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea, shares
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.kinds import kind_of, result_of
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.symbols.variables import Variable

_WANTS_THROW = r"to be thrown|to throw|did not throw|Missing expected (exception|rejection)"
_WAS_EMPTY = r"out of (range|bounds)|OutOfBounds|empty|NaN|by zero|NoSuchEl|`None`"


def mutations(site: CurlySite) -> Iterator[Idea]:
    seen: set[Variable] = set()
    for name in sorted(site.nodes("identifier"), key=lambda code: code.start):
        variable, statement = site.variable(name), grammar.statement_of(name)
        is_read = grammar.is_value(name) and statement in site.statements
        if not (variable and grammar.is_local(variable) and is_read):
            continue
        cases = _cases(site, name, variable)
        if variable not in seen or site.raised(name):
            place = _first_place(statement, variable)
            if place in site.statements:
                yield from _guards(site, place, cases)
        seen.add(variable)
        yield from _conjunct(site, name, cases)


def _first_place(statement: Code, variable: Variable) -> Code:
    """The outermost statement around a use before which the variable is known."""
    outer = grammar.statement_of(statement.parent.parent)
    is_known = outer.parent.type in grammar.BLOCKS and outer.start in variable.scope
    return _first_place(outer, variable) if is_known else statement


def _cases(site: CurlySite, name: Code, variable: Variable) -> dict[str, float]:
    """The conditions that may be missing, each with its weight."""
    dialect, clues, spelled = site.dialect, site.clues, site.types.of_variable(variable)
    kind, cases = kind_of(spelled), dict[str, float]()
    if dialect.is_nullable(spelled):
        hinted = factor("case:null_raised" if site.raised(name) else "case:null_elsewhere")
        cases[f"{name.text} == {dialect.null}"] = (
            hinted if clues.is_null else factor("case:unhinted")
        )
    is_array = spelled.endswith("[]") and "array" in dialect.empty
    if empty := dialect.empty.get("array" if is_array else kind):
        weight = factor("case:was_empty" if clues.says(_WAS_EMPTY) else "case:empty")
        cases[grammar.filled(empty, name.text)] = weight * factor("case:unknown_type", not kind)
    if kind in ("number", "float"):
        zero = dialect.float_zero if kind == "float" else "0"
        function = grammar.function_of(name)
        divides = re.search(rf"[/%] \(?(\w+\()?{re.escape(name.text)}\b", function.text)
        is_hinted = bool(divides) and clues.says(r"by zero|NaN|\bInf|divisor of zero")
        cases[f"{name.text} {dialect.equal} {zero}"] = factor(
            "case:divided_by" if is_hinted else "case:unhinted"
        )
        if variable.kind == "parameter" and not spelled.startswith("u"):
            cases[f"{name.text} < {zero}"] = factor("case:negative")
            cases[f"{name.text} <= {zero}"] = factor("case:not_positive")
    return cases


def _guards(site: CurlySite, place: Code, cases: dict[str, float]) -> Iterator[Idea]:
    function, ends = grammar.function_of(place), _ends(site, place)
    for condition, weight in cases.items():
        if condition in function.text or place.text.startswith(("super", "this(")):
            continue
        is_wanted = site.clues.says(_WANTS_THROW)
        for end, share in shares(max(weight, factor("case:throw_wanted") * is_wanted), ends):
            head = grammar.filled(site.dialect.test, condition)
            yield site.insert(
                "guards.leave_early", place, f"{head} {{\n\t{end}{site.module.semicolon}\n}}", share
            )


def _ends(site: CurlySite, place: Code) -> dict[str, float]:
    """What a guard there may do."""
    function, module = grammar.function_of(place), site.module
    if site.dialect.throw and site.clues.says(_WANTS_THROW):
        named = re.search(r"Expected [\w.]*?(\w+) to be thrown|\((\w+Error)\)", site.clues.text)
        thrown = named[named.lastindex or 0] if named else "Error"
        return {module.quoted(site.dialect.throw).replace("@", thrown): 1.0}
    result = re.sub(r"^Promise<(.*)>$", r"\1", result_of(function))
    fitting = (own for pattern, own in site.dialect.zeros.items() if re.fullmatch(pattern, result))
    zeros = next(fitting, ())
    said = set(re.findall(r'\w+|\[\]|""', site.clues.text.replace("''", '""')))
    ends = {
        f"return {module.quoted(zero)}".strip(): factor("exits:not_said", zero not in said)
        for zero in zeros
    }
    for other in function.find("return_statement"):
        is_fixed = all(not site.variable(name) for name in other.find("identifier"))
        if grammar.function_of(other) is function and is_fixed and other.line == other.end_line:
            ends.setdefault(other.text.rstrip(";"), factor("exits:as_elsewhere"))
    if grammar.is_in_loop(place):
        ends["continue"] = factor("exits:continue")
    return ends


def _conjunct(site: CurlySite, name: Code, cases: dict[str, float]) -> Iterator[Idea]:
    """A condition that is asked of a value which may not be there."""
    tested = next((code for code in name.ancestors() if grammar.is_tested(code)), None)
    null = f"{name.text} == {site.dialect.null}"
    is_hit = site.raised(name) and site.clues.is_null and null in cases
    if tested and is_hit and grammar.statement_of(tested) is grammar.statement_of(name):
        tested = grammar.bare(tested)
        rest = grammar.tight(tested.text, 3)
        yield site.replace("guards.and_not_null", tested, f"{null.replace('==', '!=')} && {rest}")
        yield site.replace("guards.or_null", tested, f"{null} || {rest}")
