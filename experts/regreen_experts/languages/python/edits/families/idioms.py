"""One way of saying a thing where its safer or stricter twin was needed."""

import re
from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds, outcomes
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, shares


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        for rule, text, fit in _expressions(site, code):
            yield site.replace(rule, code, text, fit)
        if code["operators"].text == "==" and "float" in site.scope.kinds(code.first):
            text = f"math.isclose({code.first.text}, {code.last.text})"
            yield site.replace("idioms.is_close", code, text, needs="math")
    for statement in site.statements:
        for rule, text, fit in _statements(site, statement):
            yield site.rewrite(rule, statement, text, fit)
        if statement.type == "for_statement":
            yield from _over_a_copy(site, statement)
    for parameter in site.nodes("default_parameter", "typed_default_parameter"):
        yield from _mutable_default(site, parameter)


def _told(site: PythonSite, code: Code, exception: str) -> float:
    return factor("idioms:its_exception", exception in site.clues.escaped and site.raised(code))


def _expressions(site: PythonSite, code: Code) -> Iterator[tuple[str, str, float]]:
    first, last = code.first.text, code.last.text
    match code.type:
        case "subscript" if code.last.type != "slice":
            fit = kinds.suits(site.scope.kinds(code.first), kinds.MAPPING)
            told = "KeyError" in site.clues.escaped and site.raised(code)
            total = factor("idioms:missing_key") if told else fit
            defaults = outcomes.defaults(site, code) | {
                "None": 1.0,
                last: factor("default:subject"),
            }
            for default, weight in shares(total, defaults):
                yield (
                    "idioms.get",
                    f"{first}.get({last}{'' if default == 'None' else ', ' + default})",
                    weight,
                )
            if code.role == "object" or code.parent.type == "subscript":
                for empty in ("[]", "{}", "set()"):
                    yield (
                        "idioms.setdefault_chain",
                        f"{first}.setdefault({last}, {empty})",
                        total / 3,
                    )
            if last in ("0", "-1"):
                sliced, other_end = (":1", "-1") if last == "0" else ("-1:", "0")
                yield "idioms.end_slice", f"{first}[{sliced}]", _told(site, code, "IndexError")
                yield "idioms.other_end", f"{first}[{other_end}]", 1
            if last == "0" and site.raised(code) and site.clues.escaped & {"TypeError", "KeyError"}:
                yield "idioms.first_of_any", f"next(iter({first}))", 1
        case "binary_operator" if code.first.type == "string" and code["operator"].text == "%":
            if grammar.is_path(code.last) and "string formatting" in site.clues.message:
                yield "idioms.format_tuple", f"{first} % ({last},)", 1
        case "binary_operator" if "can only concatenate" in site.clues.message and site.raised(
            code
        ):
            if code["operator"].text == "+" and not site.scope.kinds(code) & kinds.TEXT:
                yield "idioms.unpack_both", f"[*{first}, *{last}]", 1
        case "attribute" if last in site.clues.unknown_names:
            yield "idioms.getattr", site.module.quoted(f'getattr({first}, "{last}", None)'), 1
            if last in ("__name__", "__qualname__"):
                yield (
                    "idioms.getattr_name",
                    site.module.quoted(f'getattr({first}, "{last}", repr({first}))'),
                    1,
                )
            if "'dict' object" in site.clues.message:
                yield "idioms.key_for_attribute", site.module.quoted(f'{first}["{last}"]'), 1
        case "list" if len(code.parts) == 1:
            is_collection = site.scope.kinds(code.first) & kinds.COLLECTION
            yield (
                "idioms.list_of",
                f"list({first})",
                factor("idioms:of_collection", bool(is_collection)),
            )
        case "generator_expression" if code.role != "arguments":
            yield "idioms.list_for_generator", f"[{code.text[1:-1]}]", 1
        case "binary_operator" if code.first.type == "list" and code["operator"].text == "*":
            if code.first.first.type in ("list", "dictionary", "binary_operator"):
                yield "idioms.fresh_rows", f"[{code.first.first.text} for _ in range({last})]", 1
        case "call":
            yield from _calls(site, code)
    if code.type == "list":
        yield (
            "idioms.tuple_for_list",
            f"({code.text[1:-1]}{',' if len(code.parts) == 1 else ''})",
            1,
        )
    elif code.type == "tuple":
        yield "idioms.list_for_tuple", f"[{code.text[1:-1].removesuffix(',')}]", 1


def _calls(site: PythonSite, call: Code) -> Iterator[tuple[str, str, float]]:
    receiver, given = grammar.receiver(call).text, [a.text for a in grammar.arguments(call)]
    match grammar.callee(call), given:
        case "get", [key] if receiver:
            yield "idioms.index_for_get", f"{receiver}[{key}]", 1
        case "get", [key, default] if receiver:
            yield "idioms.get_or", f"{receiver}.get({key}) or {default}", 1
        case "lstrip" | "strip", [affix]:
            yield "idioms.remove_affix", f"{receiver}.removeprefix({affix})", 1
        case "rstrip", [affix]:
            yield "idioms.remove_affix", f"{receiver}.removesuffix({affix})", 1
        case "splitlines", []:
            yield "idioms.split_lines", site.module.quoted(f'{receiver}.split("\\n")'), 1
        case "split", [separator] if separator[1:-1] == "\\n":
            yield "idioms.split_lines", f"{receiver}.splitlines()", 1
        case "split", []:
            yield "idioms.split_on_space", site.module.quoted(f'{receiver}.split(" ")'), 1
        case "join", [items] if call["arguments"].type == "argument_list":
            yield (
                "idioms.join_as_text",
                f"{receiver}.join(map(str, {items}))",
                _told(site, call, "TypeError"),
            )
        case "copy", [] if "copy" in site.scope.imported:
            yield "idioms.deep_copy", f"copy.deepcopy({receiver})", 1
        case "int", [value]:
            yield "idioms.round_first", f"int(round({value}))", 1
            yield "idioms.float_first", f"int(float({value}))", _told(site, call, "ValueError")
        case "set", [items]:
            yield "idioms.ordered_set", f"dict.fromkeys({items})", 1
        case "isinstance", [value, "int"]:
            yield "idioms.not_bool", f"{call.text} and not isinstance({value}, bool)", 1


def _statements(site: PythonSite, code: Code) -> Iterator[tuple[str, str, float]]:
    target = code.first if code.type == "delete_statement" else code["left"]
    value = site.layout.source(code["right"])
    whole, key = target.first.text, target.last.text
    operator = code["operator"].text[:-1]
    if target.last.type == "slice":
        return
    match code.type, target.type:
        case "delete_statement", "subscript":
            yield "idioms.pop_for_del", f"{whole}.pop({key}, None)", _told(site, code, "KeyError")
        case "assignment", "subscript":
            yield (
                "idioms.append_for_index",
                f"{whole}.append({value})",
                _told(site, code, "IndexError"),
            )
            yield "idioms.setdefault", f"{whole}.setdefault({key}, {value})", 1
        case "assignment", "identifier" | "attribute" if site.scope.kinds(target) & {"list"}:
            yield "idioms.in_place", f"{target.text}[:] = {value}", 1
        case "augmented_assignment", "subscript":
            text = f"{target.text} = {whole}.get({key}, 0) {operator} {value}"
            yield "idioms.count_from_zero", text, _told(site, code, "KeyError")
        case "augmented_assignment", _ if not site.scope.kinds(target) & kinds.NUMBER:
            operand = grammar.tight(value, grammar.PRODUCT)
            yield "idioms.not_in_place", f"{target.text} = {target.text} {operator} {operand}", 1
            yield "idioms.prepend", f"{target.text} = {operand} {operator} {target.text}", 1
        case "call", _:
            receiver, listed = grammar.receiver(code).text, code["arguments"]
            given, first, last = map(site.layout.source, (listed, listed.first, listed.last))
            given = given[1:-1]
            match grammar.callee(code):
                case "append":
                    yield "idioms.other_end_of_list", f"{receiver}.insert(0, {given})", 1
                case "insert":
                    yield "idioms.other_end_of_list", f"{receiver}.append({last})", 1
                case "sort" if receiver.isidentifier():
                    yield (
                        "idioms.sorted_copy",
                        f"{receiver} = sorted({receiver}{', ' if given else ''}{given})",
                        1,
                    )
                case "setdefault":
                    yield "idioms.overwrite", f"{receiver}[{first}] = {last}", 1


def _over_a_copy(site: PythonSite, loop: Code) -> Iterator[Idea]:
    """A loop skips items, or raises, if what it runs over shrinks meanwhile."""
    items = loop["right"]
    is_view = grammar.callee(items) in ("items", "keys", "values")
    whole = grammar.receiver(items) if is_view else items
    if grammar.is_path(whole):
        name = re.escape(whole.text)
        shrinks = re.compile(rf"{name}\.(remove|pop\w*|discard)\(|del {name}\[")
        if shrinks.search(loop.text):
            yield site.replace("idioms.over_a_copy", items, f"list({items.text})")
        elif "." in whole.text and shrinks.search(site.scope.owner.text):
            fit = factor("idioms:shrinks_elsewhere")
            yield site.replace("idioms.over_a_copy", items, f"list({items.text})", fit)


def _mutable_default(site: PythonSite, parameter: Code) -> Iterator[Idea]:
    default, name = parameter["value"], parameter["name"].text
    first = grammar.opening(parameter.parent.parent)
    if default.type in ("list", "dictionary", "set", "call") and first:
        guard = site.layout.under(f"if {name} is None", f"{name} = {site.layout.source(default)}")
        edits = [site.module.edit(default.start, default.end, "None")]
        edits.append(site.layout.insertion(first, guard))
        summary = f"Give `{name}` a new default for each call"
        yield site.mutation("idioms.mutable_default", parameter, edits, summary)
