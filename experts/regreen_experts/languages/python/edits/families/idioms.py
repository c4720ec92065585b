"""One way of saying a thing where its safer or stricter twin was needed."""

import re
from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds, outcomes
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea, shares


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        for text, weight in _expressions(site, code):
            yield site.replace(code, text, weight)
        if grammar.callee(code) == "callable":
            yield site.replace(code, f"inspect.isfunction{code.last.text}", 0.01, needs="inspect")
        if code["operators"].text == "==" and "float" in site.scope.kinds(code.first):
            text = f"math.isclose({code.first.text}, {code.last.text})"
            yield site.replace(code, text, 0.03, needs="math")
    for statement in site.statements:
        for text, weight in _statements(site, statement):
            yield site.rewrite(statement, text, weight)
        if statement.type == "for_statement":
            yield from _over_a_copy(site, statement)
    for parameter in site.nodes("default_parameter", "typed_default_parameter"):
        yield from _mutable_default(site, parameter)


def _told(site: PythonSite, code: Code, exception: str) -> float:
    return 12 if exception in site.clues.escaped and site.raised(code) else 1


def _expressions(site: PythonSite, code: Code) -> Iterator[tuple[str, float]]:
    first, last = code.first.text, code.last.text
    match code.type:
        case "subscript" if code.last.type != "slice":
            fit = kinds.suits(site.scope.kinds(code.first), kinds.MAPPING)
            total = 0.25 if _told(site, code, "KeyError") > 1 else 0.01 * fit
            defaults = outcomes.defaults(site, code) | {"None": 1.0, last: 0.2}
            for default, weight in shares(total, defaults):
                yield f"{first}.get({last}{'' if default == 'None' else ', ' + default})", weight
            if code.role == "object" or code.parent.type == "subscript":
                for empty in ("[]", "{}", "set()"):
                    yield f"{first}.setdefault({last}, {empty})", total / 3
            if last in ("0", "-1"):
                sliced, other_end = (":1", "-1") if last == "0" else ("-1:", "0")
                yield f"{first}[{sliced}]", 0.005 * _told(site, code, "IndexError")
                yield f"{first}[{other_end}]", 0.03
            if last == "0" and site.raised(code) and site.clues.escaped & {"TypeError", "KeyError"}:
                yield f"next(iter({first}))", 0.08
        case "not_operator" if code.first.type == "call" and not site.scope.kinds(code.first):
            yield f"{first} is False", 0.005
        case "binary_operator" if code.first.type == "string" and code["operator"].text == "%":
            if grammar.is_path(code.last) and "string formatting" in site.clues.message:
                yield f"{first} % ({last},)", 0.5
        case "attribute" if last in site.clues.unknown_names:
            yield site.module.quoted(f'getattr({first}, "{last}", None)'), 0.03
            if last in ("__name__", "__qualname__"):
                yield site.module.quoted(f'getattr({first}, "{last}", repr({first}))'), 0.2
            if "'dict' object" in site.clues.message:
                yield site.module.quoted(f'{first}["{last}"]'), 0.3
        case "list" if len(code.parts) == 1:
            is_collection = site.scope.kinds(code.first) & kinds.COLLECTION
            yield f"list({first})", 0.06 if is_collection else 0.02
        case "generator_expression" if code.role != "arguments":
            yield f"[{code.text[1:-1]}]", 0.04
        case "binary_operator" if code.first.type == "list" and code["operator"].text == "*":
            if code.first.first.type in ("list", "dictionary", "binary_operator"):
                yield f"[{code.first.first.text} for _ in range({last})]", 0.3
        case "call":
            yield from _calls(site, code)
    if code.type == "list":
        yield f"({code.text[1:-1]}{',' if len(code.parts) == 1 else ''})", 0.003
    elif code.type == "tuple":
        yield f"[{code.text[1:-1].removesuffix(',')}]", 0.003


def _calls(site: PythonSite, call: Code) -> Iterator[tuple[str, float]]:
    receiver, given = grammar.receiver(call).text, [a.text for a in grammar.arguments(call)]
    match grammar.callee(call), given:
        case "get", [key] if receiver:
            yield f"{receiver}[{key}]", 0.01
        case "get", [key, default] if receiver:
            yield f"{receiver}.get({key}) or {default}", 0.015
        case "lstrip" | "strip", [affix]:
            yield f"{receiver}.removeprefix({affix})", 0.03
        case "rstrip", [affix]:
            yield f"{receiver}.removesuffix({affix})", 0.04
        case "splitlines", []:
            yield site.module.quoted(f'{receiver}.split("\\n")'), 0.03
        case "split", [separator] if separator[1:-1] == "\\n":
            yield f"{receiver}.splitlines()", 0.05
        case "split", []:
            yield site.module.quoted(f'{receiver}.split(" ")'), 0.015
        case "join", [items] if call["arguments"].type == "argument_list":
            yield f"{receiver}.join(map(str, {items}))", 0.02 * _told(site, call, "TypeError")
            yield f"{receiver}.join(filter(None, {items}))", 0.01
        case "copy", [] if "copy" in site.scope.imported:
            yield f"copy.deepcopy({receiver})", 0.03
        case "int", [value]:
            yield f"int(round({value}))", 0.02
            yield f"int(float({value}))", 0.005 * _told(site, call, "ValueError")
        case "set", [items]:
            yield f"dict.fromkeys({items})", 0.02
        case "isinstance", [value, "int"]:
            yield f"{call.text} and not isinstance({value}, bool)", 0.02
        case "hasattr", [value, name] if grammar.is_tested(call):
            yield f"getattr({value}, {name}, None)", 0.02
        case "chain", [items] if items.startswith("*"):
            yield f"{call['function'].text}.from_iterable({items[1:]})", 0.05


def _statements(site: PythonSite, code: Code) -> Iterator[tuple[str, float]]:
    target = code.first if code.type == "delete_statement" else code["left"]
    value = site.layout.source(code["right"])
    whole, key = target.first.text, target.last.text
    operator = code["operator"].text[:-1]
    if target.last.type == "slice":
        return
    match code.type, target.type:
        case "delete_statement", "subscript":
            yield f"{whole}.pop({key}, None)", 0.02 * _told(site, code, "KeyError")
        case "assignment", "subscript":
            yield f"{whole}.append({value})", 0.01 * _told(site, code, "IndexError")
            yield f"{whole}.setdefault({key}, {value})", 0.015
        case "assignment", "identifier" | "attribute" if site.scope.kinds(target) & {"list"}:
            yield f"{target.text}[:] = {value}", 0.005
        case "augmented_assignment", "subscript":
            text = f"{target.text} = {whole}.get({key}, 0) {operator} {value}"
            yield text, 0.02 * _told(site, code, "KeyError")
        case "augmented_assignment", _ if not site.scope.kinds(target) & kinds.NUMBER:
            operand = grammar.tight(value, grammar.PRODUCT)
            yield f"{target.text} = {target.text} {operator} {operand}", 0.01
            yield f"{target.text} = {operand} {operator} {target.text}", 0.008
        case "call", _:
            receiver, listed = grammar.receiver(code).text, code["arguments"]
            given, first, last = map(site.layout.source, (listed, listed.first, listed.last))
            given = given[1:-1]
            match grammar.callee(code):
                case "append":
                    yield f"{receiver}.insert(0, {given})", 0.01
                case "insert":
                    yield f"{receiver}.append({last})", 0.01
                case "sort" if receiver.isidentifier():
                    yield f"{receiver} = sorted({receiver}{', ' if given else ''}{given})", 0.04
                case "setdefault":
                    yield f"{receiver}[{first}] = {last}", 0.03


def _over_a_copy(site: PythonSite, loop: Code) -> Iterator[Idea]:
    """A loop skips items, or raises, if what it runs over shrinks meanwhile."""
    items = loop["right"]
    is_view = grammar.callee(items) in ("items", "keys", "values")
    whole = grammar.receiver(items) if is_view else items
    if grammar.is_path(whole):
        name = re.escape(whole.text)
        shrinks = re.compile(rf"{name}\.(remove|pop\w*|discard)\(|del {name}\[")
        if shrinks.search(loop.text):
            yield site.replace(items, f"list({items.text})", 0.5)
        elif "." in whole.text and shrinks.search(site.scope.owner.text):
            yield site.replace(items, f"list({items.text})", 0.15)


def _mutable_default(site: PythonSite, parameter: Code) -> Iterator[Idea]:
    default, name = parameter["value"], parameter["name"].text
    first = grammar.opening(parameter.parent.parent)
    if default.type in ("list", "dictionary", "set", "call") and first:
        guard = site.layout.under(f"if {name} is None", f"{name} = {site.layout.source(default)}")
        edits = [site.module.edit(default.start, default.end, "None")]
        edits.append(site.layout.insertion(first, guard))
        yield site.mutation(parameter, edits, f"Give `{name}` a new default for each call", 2.0)
