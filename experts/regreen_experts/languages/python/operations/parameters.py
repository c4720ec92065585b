"""A signature that was left behind: its body or its callers are already written for another."""

import re
from collections.abc import Iterator
from itertools import islice

from regreen_experts.core.patch import Edit
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.operation import Guess, Operation
from regreen_experts.languages.python.operations.calls import with_argument
from regreen_experts.languages.python.operations.functions import Function
from regreen_experts.languages.shared.operations.arguments import bound
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.lists import relisted, span_of
from regreen_experts.languages.shared.operations.records import Call, Definition, Parameter, Use
from regreen_experts.languages.shared.operations.uses import uses_of
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import parts

_MOST_NAMESAKES = 4


def with_parameter(code: Codebase, function: Function, name: str) -> Iterator[Guess]:
    """Where its callers put it. If some don't pass it, with a default."""
    definition = function.definition
    parameters = code.parameters(definition)
    if parameters is None:
        return
    calls = [call for _, call in _calls(code, definition)]
    passing = [
        call
        for call in calls
        if bound(call, parameters) is None or any(own.keyword == name for own in call.arguments)
    ]
    # With nobody to pass it, a parameter would only hide a variable that was forgotten.
    is_documented = re.search(rf"(?m)(param |^\s*){name}( \(.*\))?:\s", function.text)
    is_passed_somewhere = any(
        re.search(rf"[(,]\s*{name}=", code.index.read(file)) for file in code.files_with(f"{name}=")
    )
    if not (passing or is_documented or is_passed_somewhere):
        return
    texts = [
        text_of(node) for node in parts(definition.node.children_by_field_name("parameters")[0])
    ]
    end = next((at for at, text in enumerate(texts) if text.startswith("**")), len(texts))
    star = next((at for at, text in enumerate(texts) if text.startswith("*")), end)
    optional = next((at for at, text in enumerate(texts[:star]) if "=" in text), star)
    first = len(texts) - len(parameters) - sum(text in "*/" for text in texts)
    places = [
        first + at
        for call in passing
        for at, own in enumerate(call.arguments[call.skipped :])
        if not own.keyword and re.search(rf"(^|\._?){name}$", own.value)
    ]
    is_flag = re.search(rf"\b(if|not|and|or) {name}\b(?! is|[.(\[])", function.text)
    options = [
        (at, name)
        for at in (*places, optional)
        if at <= optional and len(passing) == len(calls) > 0
    ]
    siblings = [
        text_of(own.node)
        for each in code.definitions(definition.file)
        if each.kind == "function"
        for own in code.parameters(each) or ()
        if own.name == name and own.default
    ]
    defaults = ("False", "True") if is_flag else ("None",)
    forms = [*siblings[:1], *(f"{name}={own}" for own in defaults)]
    options += ((at, own) for at in (*places, end) if at >= optional for own in forms)
    is_checked = is_flag or re.search(rf"\b{name} is (not )?None", function.text)
    for at, text in dict.fromkeys(options):
        edits = _listing(code, definition, [*texts[:at], text, *texts[at:]])
        is_shown = bool(is_checked or text in (name, *siblings))
        yield Guess(f"Add the parameter `{text}` to `{function.title}`", edits, is_shown)


def unpassed_parameters(difference: Difference) -> Iterator[Operation]:
    """New parameters with a default, for which a caller has a value that it does not pass."""
    code = difference.new
    for pair in difference.pairs:
        if pair.new.kind != "function" or pair.old.node.text == pair.new.node.text:
            continue
        had = {own.name for own in difference.old.parameters(pair.old) or ()}
        parameters = code.parameters(pair.new) or []
        for name in (own.name for own in parameters if own.default and own.name not in had):
            title = (code.callers_name(pair.new) or pair.new).title
            leftovers = [
                code.leftover(use.file, use.node, edits, False)
                for use, call in _calls(code, pair.new)
                if use.is_sure and name not in (bound(call, parameters) or {name: []})
                if (value := _at_hand(code, use, call, name))
                for edits in [with_argument(code, use.file, call.node, f"{name}={value}")]
            ]
            did = f"added the parameter `{name}` to `{title}`"
            summary = f"Pass `{name}` on to `{title}`"
            yield Operation(
                did, "still leave it out", (), (*leftovers,), summary, is_breaking=False
            )


def _at_hand(code: Codebase, use: Use, call: Call, name: str) -> str:
    """A variable of that name, or `options["name"]` if the call has `other=options["other"]`."""
    if code.is_local(use.file, name, use.node):
        return name
    forms = [
        re.sub(rf"(?<![^\W_]){own.keyword}\b", name, own.value)
        for own in call.arguments
        if own.keyword and own.keyword != own.value and re.search(rf"{own.keyword}\W*$", own.value)
    ]
    return max(forms, key=forms.count, default="")


def outgrown_signatures(difference: Difference) -> Iterator[Operation]:
    """Calls that the user wrote, and that don't fit the function."""
    code = difference.new
    for target in _newly_called(difference):
        parameters = code.parameters(target) or []
        misfits = [
            (use, call)
            for use, call in _calls(code, target)
            if use.is_sure
            and difference.is_written(use.file, call.node)
            and bound(call, parameters) is None
        ]
        if misfits and (guesses := tuple(_fitting(difference, target, misfits[0][1]))):
            called = code.callers_name(target) or target
            yield Operation(
                f"changed how `{called.title}` is called, but not its parameters in {target.file}",
                "",
                (called.name,),
                (
                    code.leftover(target.file, target.name_node),
                    *(code.leftover(use.file, use.node) for use, _ in misfits),
                ),
                guesses=guesses,
            )


def _fitting(difference: Difference, target: Definition, call: Call) -> Iterator[Guess]:
    code, function = difference.new, Function(difference, target, None)
    parameters = code.parameters(target) or []
    nodes = parts(target.node.children_by_field_name("parameters")[0])
    unknown = {each.keyword for each in call.arguments} - {each.name for each in parameters} - {""}
    for own in parameters:
        if difference.is_written(target.file, own.node):
            continue
        for new in unknown:
            if difference.swapped[own.name, new] > is_typo(own.name, new):
                named = (*function.names[own.name], *function.reads(own.name))
                edits = tuple(Edit(target.file, *span_of(node), new) for node in named)
                yield Guess(
                    f"Rename the parameter `{own.name}` of `{target.title}` to `{new}`", edits, True
                )
        if (
            own.name in function.idle
            and bound(call, [p for p in parameters if p != own]) is not None
        ):
            edits = _listing(code, target, [text_of(node) for node in nodes if node != own.node])
            yield Guess(f"Remove the parameter `{own.name}` from `{target.title}`", edits, True)
        is_checked = re.search(rf"\b{own.name} is (not )?None", function.text)
        if own.is_required and is_checked and _is_last_required(own, parameters):
            text = " = None" if ":" in text_of(own.node) else "=None"
            edit = Edit(target.file, own.node.end_byte, own.node.end_byte, text)
            yield Guess(
                f"Make the parameter `{own.name}` of `{target.title}` optional", (edit,), True
            )
    for name in sorted(unknown):
        if function.reads(name) and name not in function.names:
            yield from with_parameter(code, function, name)


def _is_last_required(parameter: Parameter, parameters: list[Parameter]) -> bool:
    later = parameters[parameters.index(parameter) + 1 :]
    return not any(own.is_required and own.has_position for own in later)


def _newly_called(difference: Difference) -> Iterator[Definition]:
    code, names = difference.new, set[str]()
    for file, changed in difference.files.items():
        for symbol in code.index.references(file):
            near = range(symbol.line - 1, symbol.line + 8)
            if symbol.is_call and not (changed.written.isdisjoint(near)):
                names.add(symbol.name)
    for name in sorted(names):
        # Most files of a large project hold a common word, and few of them define it.
        defines = re.compile(rf"(def|class)\s+{re.escape(name)}\b").search
        files = (f for f in code.files_with(name) if defines(code.index.read(f)))
        known = (each for f in files if code.index.is_source(f) for each in code.definitions(f))
        found = list(islice((each for each in known if each.name == name), _MOST_NAMESAKES + 1))
        for each in found if len(found) <= _MOST_NAMESAKES else ():
            own = code.members(each, "__init__") if each.kind == "class" else [each]
            yield from (d for d in own if d.kind == "function" and code.parameters(d) is not None)


def _calls(code: Codebase, function: Definition) -> Iterator[tuple[Use, Call]]:
    for use in uses_of(code, code.callers_name(function) or function):
        if use.role in ("bare", "member") and (call := code.call_at(use.file, use.node, function)):
            yield use, call


def _listing(code: Codebase, function: Definition, texts: list[str]) -> tuple[Edit, ...]:
    listed, file = function.node.children_by_field_name("parameters")[0], function.file
    spans = list(map(span_of, parts(listed)))
    return tuple(relisted(file, code.data(file), spans, texts, listed.start_byte + 1))
