"""Where a name that is new may be meant to go."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Guess
from regreen_experts.languages.python.operations.calls import with_argument
from regreen_experts.languages.python.operations.functions import Function, functions
from regreen_experts.languages.shared.operations.arguments import bound
from regreen_experts.languages.shared.operations.codebase import field_of, statement_of
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.lists import span_of
from regreen_experts.languages.shared.operations.records import Definition
from regreen_experts.languages.shared.words import brief, likeness
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import parts, walk

_VALUES = {"identifier", "attribute", "subscript", "call", "string", "integer", "float", "tuple"}
_VALUES |= {"true", "false", "none", "list", "set", "dictionary", "list_comprehension"}
_FLAG = re.compile(
    r"(is|has|allow|already|should|use|skip)_|.*\b(True|False|not|in|isinstance)\b|.* [=!]= "
)
_MOST_NAMESAKES, _MOST_PLACES = 8, 3


def for_variable(difference: Difference, function: Function, binder: Node) -> Iterator[Guess]:
    file, name, value = function.definition.file, text_of(binder), _value(binder)
    end = (value or binder).end_byte
    later = [node for node in walk(function.definition.node) if node.start_byte > end]
    yield from _passed_on(difference, file, later, name)
    for own in (value, *_given(difference, function, name)):
        yield from _put_in(difference, file, later, name, own)
    if _FLAG.match(name) or (value and _FLAG.match(text_of(value))):
        yield from _as_condition(difference, file, later, name)


def for_definition(difference: Difference, file: str, new: Definition) -> Iterator[Guess]:
    """Within a file that sees it."""
    code = difference.new
    owner = code.owner_of(new)
    name = f"self.{new.name}" if owner else new.name
    nodes = [
        node
        for node in walk(owner.node if owner else code.root(file))
        if file != new.file or not new.node.start_byte <= node.start_byte < new.node.end_byte
    ]
    if new.kind == "class":
        yield from as_base(difference, file, new)
    elif new.kind == "function":
        yield from _called(difference, file, nodes, name, new)
    else:
        value = new.node.child_by_field_name("right")
        # A field that only keeps a parameter stands for that parameter's default.
        for function in (own for own in functions(difference, file) if own.holds(new.node)):
            binders = function.names.get(text_of(value), ()) if value else ()
            value = next(filter(None, map(_value, binders)), value)
            nodes = [n for n in nodes if n.start_byte > new.node.end_byte or not function.holds(n)]
        yield from _passed_on(difference, file, nodes, name)
        yield from _put_in(difference, file, nodes, name, value)


def _given(difference: Difference, function: Function, name: str) -> Iterator[Node]:
    """What the callers in its file pass for a parameter."""
    code, own = difference.new, function.definition
    parameters = code.parameters(own) or []
    for node in code.mentions(own.file, own.name):
        call = code.call_at(own.file, node, own)
        for argument in (bound(call, parameters) or {}).get(name, ()) if call else ():
            start = argument.end - len(argument.value.encode())
            if value := code.root(own.file).descendant_for_byte_range(start, argument.end):
                yield value


def _value(binder: Node) -> Node | None:
    parent = binder.parent or binder
    return parent.child_by_field_name("right") or parent.child_by_field_name("value")


def _passed_on(difference: Difference, file: str, nodes: list[Node], name: str) -> Iterator[Guess]:
    """To a function of the project's that has a parameter for it, or else to any in a `return`."""
    code, word = difference.new, name.rpartition(".")[2].strip("_")
    text = "".join(
        code.index.read(own) for own in code.files_with(f"{word}=") if code.index.is_source(own)
    )
    for node in (own for own in nodes if own.type == "call"):
        called = parts(node)[0]
        last = called.child_by_field_name("attribute") or called
        if last.type != "identifier" or parts(node)[-1].type != "argument_list":
            continue
        targets = [
            own
            for each in code.named(text_of(last))[:_MOST_NAMESAKES]
            for own in (code.members(each, "__init__") if each.kind == "class" else []) or [each]
        ]
        for target in targets:
            call, parameters = code.call_at(file, last, target), code.parameters(target) or []
            given = bound(call, parameters) if call else None
            for own in parameters if call and given is not None else ():
                is_free = given is not None and own.name not in given and own.kind != "positional"
                if call and is_free and likeness(own.name, word) >= 0.5:
                    edits = with_argument(code, file, call.node, f"{own.name}={name}")
                    yield Guess(f"Pass `{name}` on to `{text_of(last)}`", edits, own.name == word)
        is_known = re.search(rf"\b{re.escape(text_of(last))}\([^()]*\b{word}=", text)
        if not targets and is_known and f"{word}=" not in text_of(node):
            edits = with_argument(code, file, parts(node)[-1], f"{word}={name}")
            yield Guess(f"Pass `{name}` on to `{text_of(last)}`", edits, True)


def _put_in(
    difference: Difference, file: str, nodes: list[Node], name: str, value: Node | None
) -> Iterator[Guess]:
    """In place of the code that it was made from, or of a value that is named like it."""
    word, whole = name.rpartition(".")[2].strip("_"), _plain(value) if value else ""
    sources = {_plain(node) for node in walk(value)} - {"self", "cls"} if value else set()
    places: dict[str, list[Node]] = {}
    for node in nodes:
        if _is_read(node) and not difference.is_written(file, node):
            places.setdefault(_plain(node), []).append(node)

    def is_named(text: str) -> bool:
        above = (node.parent for node in places[text] if node.parent)
        return any(n.type == "keyword_argument" and text_of(parts(n)[0]) == word for n in above)

    def fit(text: str) -> float:
        share = 0.5 + len(text) / len(whole) if text in sources and len(text) > 2 else 0.0
        is_name = re.fullmatch(r"[\w.]+", text) is not None
        return is_named(text) + share + is_name * likeness(text.rpartition(".")[2], word)

    fitting = sorted((own for own in places if fit(own) >= 0.5), key=fit, reverse=True)
    for text in fitting:
        is_source = text == whole or (fitting == [text] and text in sources)
        is_shown = is_named(text) or (is_source and text not in ("None", "True", "False"))
        yield from _replaced(file, places[text], name, is_shown)


def _replaced(file: str, nodes: Sequence[Node], text: str, is_shown: bool) -> Iterator[Guess]:
    """At each place alone, as the same code may mean something else elsewhere, and then at all."""
    summary = f"Use `{text}` in place of {brief(text_of(nodes[0]))}"
    for own in (*([node] for node in nodes[:_MOST_PLACES]), nodes):
        edits = tuple(Edit(file, *span_of(node), text) for node in own)
        yield Guess(summary, edits, is_shown and len(nodes) == 1)


def _as_condition(
    difference: Difference, file: str, nodes: list[Node], name: str
) -> Iterator[Guess]:
    found = (n for n in nodes if field_of(n) == "condition" and not difference.is_written(file, n))
    for condition in list(found)[-_MOST_PLACES:]:
        text = text_of(condition)
        for joint in ("and not", "and", "or"):
            old = f"({text})" if joint != "or" and " or " in text else text
            edit = Edit(file, *span_of(condition), f"{old} {joint} {name}")
            yield Guess(f"Add `{joint} {name}` to the condition {brief(text)}", (edit,))


def _called(
    difference: Difference, file: str, nodes: list[Node], name: str, new: Definition
) -> Iterator[Guess]:
    """In place of the code that it holds or of a function that it wraps, or around a value."""
    parameters = [own.name for own in difference.new.parameters(new) or () if own.is_required]
    inner = [node for node in walk(new.node) if node.type == "call"]
    results = {
        _plain(parts(n)[0]) for n in walk(new.node) if n.type == "return_statement" and parts(n)
    }
    callees = {text_of(parts(node)[0]) for node in inner}
    call = f"{name}({', '.join(parameters)})"
    old = [node for node in nodes if not difference.is_written(file, node)]
    same = [n for n in old if _is_read(n) and _plain(n) in results - {*parameters} and parts(n)]
    if same:
        yield from _replaced(file, same, call, True)
    wrapped: dict[str, list[Node]] = {}
    for node in old:
        is_value = node.type in ("identifier", "attribute") and (
            text_of(node) in callees
            or (field_of(node) == "function" and likeness(text_of(node), new.name) >= 0.4)
        )
        if is_value and field_of(node) not in ("object", "attribute", "name", "left"):
            given = (
                parts(parts(node.parent)[-1])
                if field_of(node) == "function" and node.parent
                else None
            )
            if given is None or len(given) == len(parameters) or "splat" in str(given):
                wrapped.setdefault(text_of(node), []).append(node)
    for text in sorted(wrapped, key=lambda own: (-likeness(own, new.name), len(wrapped[own]))):
        if len(wrapped[text]) <= _MOST_PLACES:
            yield from _replaced(file, wrapped[text], name, False)
    fitting = [n for n in old if [text_of(n)] == parameters and _is_read(n)]
    for node in fitting[: 2 * _MOST_PLACES]:
        yield from _replaced(file, [node], call, False)


def as_base(difference: Difference, file: str, new: Definition) -> Iterator[Guess]:
    """Of each class that has lost a member which the new class has, itself or through a base."""
    code = difference.new
    names = {each.name for each in code.definitions(new.file) if each.owner == new.name}
    lost = {each.owner for each in difference.removed if each.name in names}
    for own in code.definitions(file):
        if own.kind != "class" or own == new or difference.is_written(file, own.name_node):
            continue
        if any(base.name in lost for base in code.lineage(own)):
            listed = own.node.child_by_field_name("superclasses")
            at = listed.start_byte + 1 if listed else own.name_node.end_byte
            text = new.name + ", " * bool(parts(listed)) if listed else f"({new.name})"
            edit = Edit(file, at, at, text)
            yield Guess(f"Derive `{own.name}` from `{new.name}`", (edit,), own.name in lost)


def _plain(node: Node) -> str:
    """Its code, whatever its layout and its quotes."""
    text = re.sub(r"\s*\n\s*", "", text_of(node)).replace("'", '"').replace(", ", ",")
    return re.sub(r",(?=[)\]}]$)", "", text)


def _is_read(node: Node) -> bool:
    parent, field = node.parent or node, field_of(node)
    if not (node.type in _VALUES or node.type.endswith("_operator")):
        return False
    is_target = field == "left" and "operator" not in parent.type
    is_name = field in ("name", "attribute") or "pattern" in parent.type
    is_declared = around(node, ("parameters", "type", "import_from_statement", "import_statement"))
    is_docstring = node.type == "string" and statement_of(node).text == node.text
    return not (is_target or is_name or is_declared or is_docstring)
