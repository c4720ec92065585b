"""A statement that is missing, one too many, or in the wrong place."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.edits import grammar
from regreen_experts.languages.shared.edits.kinds import result_of
from regreen_experts.languages.shared.edits.site import Site, short
from regreen_experts.languages.shared.mutation import Mutation, shares

_SIMPLE = ("expression_statement", "assignment_statement", *grammar.UPDATES)
_PURE = re.compile(
    r"trim\w*|to(Lower|Upper)Case|replace(All)?|concat|slice|substring|filter|map|strip|plus\w*"
    r"|minus\w*|multiply|subtract|divide|setScale|negate"
)
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")


def mutations(site: Site) -> Iterator[Mutation]:
    for code in site.statements:
        own = grammar.statements(code.parent)
        following = own[own.index(code) + 1 :]
        if _is_simple(code):
            start, end = site.module.line_span(code)
            summary = f"Remove `{short(code.text)}`"
            edit = Edit(site.module.file, start, end, "")
            yield site.mutation(code, [edit], summary, 0.008 * site.spares(code, ""))
            yield from _unused_result(site, code, is_last=not following)
        if following:
            yield from _swapped(site, code, following[0])
        else:
            yield from _at_the_end(site, code)
    for code in site.nodes(
        *(f"{a}_{b}" for a in ("break", "continue") for b in ("statement", "expression"))
    ):
        if code.inside(*grammar.LOOPS) and not code.parts and "switch" not in code.parent.type:
            word = code.children[0]
            yield site.replace(word, "break" if word.text == "continue" else "continue", 0.08)
    yield from _borrowed(site)


def _is_simple(code: Code) -> bool:
    inner = grammar.bare(code).type
    return code.type in _SIMPLE and inner in (
        *(*grammar.CALLS, *grammar.ASSIGNMENTS, *grammar.UPDATES),
        "await_expression",
    )


def _names(code: Code) -> set[str]:
    return {own.text for own in code.walk() if own.type.endswith("identifier")}


def _unused_result(site: Site, code: Code, *, is_last: bool) -> Iterator[Mutation]:
    call = grammar.bare(code)
    holder = grammar.receiver(call)
    if call.type in grammar.CALLS and grammar.is_path(holder):
        is_number = site.types.of(holder).startswith("Big") and grammar.name_of(call).text == "add"
        if is_number or _PURE.fullmatch(grammar.name_of(call).text):
            yield site.replace(call, f"{holder.text} = {call.text}", 0.3)
    if is_last and not site.dialect.typed and call.type in (*grammar.CALLS, "await_expression"):
        yield _returned(site, code, 0.1 if site.clues.says("undefined") else 0.015)


def _returned(site: Site, code: Code, weight: float) -> Mutation:
    edit = Edit(site.module.file, code.start, code.start, "return ")
    return site.mutation(code, [edit], f"Return `{short(code.text)}`", weight)


def _swapped(site: Site, code: Code, other: Code) -> Iterator[Mutation]:
    is_tail = site.module.family == "rust" and not other.sibling(1) and other.text[-1] != ";"
    if is_tail or grammar.leaves_early(other) or not site.module.stands_alone(other):
        return
    declared = {v.name for v in site.module.variables.all if code.start <= v.start < code.end}
    if not _names(code) & _names(other) or (
        code.type in grammar.DECLARATIONS and declared & _names(other)
    ):
        return
    are_ifs = all(grammar.bare(own).type in grammar.IFS for own in (code, other))
    if (are_ifs or _is_simple(code) or _is_simple(other)) and not code.text.startswith("super"):
        (a, b), (c, d) = site.module.line_span(code), site.module.line_span(other)
        data = site.module.data
        edit = Edit(site.module.file, a, d, (data[c:d] + data[b:c] + data[a:b]).decode())
        yield site.mutation(
            code, [edit], f"Swap the statements at lines {code.line} and {other.line}", 0.01
        )


def _at_the_end(site: Site, code: Code) -> Iterator[Mutation]:
    """What may be wrong with the last statement of a block."""
    module, end = site.module, site.module.semicolon
    block = code.parent.parent if code.parent.type == "statement_list" else code.parent
    holder, function = block.parent, grammar.function_of(code)
    inner = grammar.bare(code)
    if not site.dialect.typed and code.type == "expression_statement" and not _is_simple(code):
        yield _returned(site, code, 0.6)
    if not site.dialect.typed and holder is function and not grammar.leaves_early(code):
        own = [v for v in site.visible(code) if v.kind == "local" and v.start > function.start]
        own += [v for v in module.variables.all if code.start <= v.start < code.end < v.scope.stop]
        weight = 0.3 if site.clues.says("undefined") else 0.02
        for name, share in shares(weight, {v.name: 1.0 for v in own}):
            yield site.insert(code, f"return {name}{end}", share, after=True)
    if module.family == "rust" and code.text[-1] not in ";}":
        return
    if not grammar.leaves_early(code):
        if block.type in ("switch_case", "switch_block_statement_group") and block.sibling(1):
            yield site.insert(code, f"break{end}", 0.15, after=True)
        elif (
            holder.type in grammar.IFS
            and code.inside(*grammar.LOOPS, function.type) is not function
        ):
            yield site.insert(code, f"break{end}", 0.012, after=True)
            yield site.insert(code, f"continue{end}", 0.008, after=True)
        elif holder.type in grammar.IFS and not result_of(function).replace("void", ""):
            yield site.insert(code, f"return{end}", 0.015 * site.dialect.typed, after=True)
    if holder.type in grammar.LOOPS:
        yield from _forgotten_step(site, holder, code)
    outer = grammar.statement_of(holder)
    is_movable = (_is_simple(code) or "return" in inner.type) and code.line == code.end_line
    if holder.type in (*grammar.LOOPS, *grammar.IFS) and is_movable and module.stands_alone(outer):
        inside = {v.name for v in module.variables.all if outer.start <= v.start < outer.end}
        is_last = "return" not in inner.type or not outer.sibling(1)
        if not inside & _names(code) and is_last and code.sibling(-1):
            moved = module.inserted(module.line_span(outer)[1], module.indent(outer), code.text)
            edits = [Edit(module.file, *module.line_span(code), ""), moved]
            yield site.mutation(code, edits, f"Move `{short(code.text)}` out of its block", 0.02)


def _forgotten_step(site: Site, loop: Code, last: Code) -> Iterator[Mutation]:
    condition = grammar.bare(loop["condition"] or loop.first)
    counter, sign = condition["left"], grammar.operator(condition).text
    is_plain = loop.type != "for_statement" or site.module.family == "go"
    if is_plain and grammar.is_comparison(condition) and counter.type == "identifier":
        targets = filter(grammar.is_target, loop["body"].find("identifier"))
        if all(target.text != counter.text for target in targets):
            step = "-" if ">" in sign else "+"
            text = f" {step}= 1" if site.module.family == "rust" else step * 2
            yield site.insert(last, counter.text + text + site.module.semicolon, 0.2, after=True)


def _borrowed(site: Site) -> Iterator[Mutation]:
    """A statement that the file has elsewhere beside the same one, or that sets a field."""
    module, symbol = site.module, site.suspect.symbol
    own = {code.text for code in site.statements}
    donors = [
        code
        for code in module.root.find(*_SIMPLE)
        if _is_simple(code)
        and code.line == code.end_line
        and code.parent.type in grammar.BLOCKS
        and (home := module.outline.at(code.line))
        and home.owner == symbol.owner
        and not module.outline.is_test_line(code.line)
        and not code.text.startswith("super")
    ]
    for code in site.statements:
        known = {v.name for v in site.visible(code)} | {
            "this",
            "self",
            "true",
            "false",
            "null",
            "nil",
        }
        options: dict[tuple[str, bool], float] = {}
        is_end = not code.sibling(1) and (code.text[-1] in ";}" or module.family != "rust")
        for donor in donors:
            if not set(_NAME.findall(donor.text)) <= known or donor.text == code.text:
                continue
            for after in (False, True):
                if (
                    donor.sibling(-1 if after else 1).text == code.text
                    and donor.parent is not code.parent
                ):
                    options[donor.text, after] = 1.0
            if donor.text not in own and is_end:
                for text in dict.fromkeys((donor.text, _opposite(donor.text))):
                    options.setdefault((text, not grammar.leaves_early(code)), 0.15)
        for (text, after), weight in shares(0.04, options):
            if not after or not grammar.leaves_early(code):
                yield site.insert(code, text, weight, after=after)


def _opposite(statement: str) -> str:
    """What `pop` does to a count, given what `push` does."""
    turned = {"++": "--", "--": "++", "+=": "-=", "-=": "+="}
    return re.sub(r"\+\+|--|[+-]=", lambda found: turned[found[0]], statement, count=1)
