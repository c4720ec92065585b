"""A statement that is missing, one too many, or in the wrong place."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.edits import Code, Idea, Mutation, shares
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.kinds import result_of
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor

_SIMPLE = ("expression_statement", "assignment_statement", *grammar.UPDATES)
_PURE = re.compile(
    r"trim\w*|to(Lower|Upper)Case|replace(All)?|concat|slice|substring|filter|map|strip|plus\w*"
    r"|minus\w*|multiply|subtract|divide|setScale|negate"
)
_EFFECTS = (*grammar.CALLS, *grammar.ASSIGNMENTS, *grammar.UPDATES, "await_expression")
_JUMPS = ("break_statement", "break_expression", "continue_statement", "continue_expression")
_ALWAYS_KNOWN = ("this", "self", "true", "false", "null", "nil")


def mutations(site: CurlySite) -> Iterator[Idea]:
    for code in site.statements:
        own = grammar.statements(code.parent)
        following = own[own.index(code) + 1 :]
        if _is_simple(code):
            edit, summary = site.module.removal(code), f"Remove {site.cite(code.text)}"
            yield site.mutation(
                "statements.remove", code, [edit], summary, site.unused_discount(code, "")
            )
            yield from _unused_result(site, code, is_last=not following)
        if following:
            yield from _swapped(site, code, following[0])
        else:
            yield from _at_the_end(site, code)
    for code in site.nodes(*_JUMPS):
        if code.inside(*grammar.LOOPS) and not code.parts and "switch" not in code.parent.type:
            word = code.children[0]
            yield site.replace(
                "statements.other_jump", word, "break" if word.text == "continue" else "continue"
            )
    yield from _borrowed(site)


def _is_simple(code: Code) -> bool:
    return code.type in _SIMPLE and grammar.bare(code).type in _EFFECTS


def _names(code: Code) -> set[str]:
    return {own.text for own in code.walk() if own.type.endswith("identifier")}


def _unused_result(site: CurlySite, code: Code, *, is_last: bool) -> Iterator[Idea]:
    call = grammar.bare(code)
    holder = grammar.receiver(call)
    if call.type in grammar.CALLS and grammar.is_path(holder):
        is_number = site.types.of(holder).startswith("Big") and grammar.name_of(call).text == "add"
        if is_number or _PURE.fullmatch(grammar.name_of(call).text):
            yield site.replace("statements.keep_result", call, f"{holder.text} = {call.text}")
    if is_last and not site.dialect.typed and call.type in (*grammar.CALLS, "await_expression"):
        yield _returned(
            site,
            "statements.return_call",
            code,
            factor("statements:call_undefined", site.clues.says("undefined")),
        )


def _returned(site: CurlySite, rule: str, code: Code, fit: float = 1) -> Mutation:
    edit = Edit(site.module.file, code.start, code.start, "return ")
    return site.mutation(rule, code, [edit], f"Return {site.cite(code.text)}", fit)


def _swapped(site: CurlySite, code: Code, other: Code) -> Iterator[Idea]:
    is_tail = site.dialect.has_tail_values and not other.sibling(1) and other.text[-1] != ";"
    if is_tail or grammar.leaves_early(other) or not site.module.stands_alone(other):
        return
    declared = {v.name for v in site.module.variables.all if code.start <= v.start < code.end}
    is_needed = code.type == "declaration" and declared & _names(other)
    if is_needed or not _names(code) & _names(other):
        return
    are_ifs = all(grammar.bare(own).type == "if_statement" for own in (code, other))
    if (are_ifs or _is_simple(code) or _is_simple(other)) and not code.text.startswith("super"):
        (a, b), (c, d) = site.module.line_span(code), site.module.line_span(other)
        data = site.module.data
        edit = Edit(site.module.file, a, d, (data[c:d] + data[b:c] + data[a:b]).decode())
        summary = f"Swap the statements at lines {code.line} and {other.line}"
        yield site.mutation("statements.swap", code, [edit], summary)


def _at_the_end(site: CurlySite, code: Code) -> Iterator[Idea]:
    """What may be wrong with the last statement of a block."""
    module, end = site.module, site.module.semicolon
    block = code.parent.parent if code.parent.type == "statement_list" else code.parent
    holder, function = block.parent, grammar.function_of(code)
    inner = grammar.bare(code)
    if not site.dialect.typed and code.type == "expression_statement" and not _is_simple(code):
        yield _returned(site, "statements.return_value", code)
    if not site.dialect.typed and holder is function and not grammar.leaves_early(code):
        own = [v for v in site.visible(code) if v.kind == "local" and v.start > function.start]
        own += [v for v in module.variables.all if code.start <= v.start < code.end < v.scope.stop]
        rule = "statements.lost_result" if site.clues.says("undefined") else "statements.result"
        for name, share in shares(1, {v.name: 1.0 for v in own}):
            yield site.insert(rule, code, f"return {name}{end}", share, after=True)
    if site.dialect.has_tail_values and code.text[-1] not in ";}":
        return
    if not grammar.leaves_early(code):
        if block.type == "switch_case" and block.sibling(1):
            yield site.insert("statements.end_case", code, f"break{end}", after=True)
        elif holder.type == "if_statement" and grammar.is_in_loop(code):
            yield site.insert("statements.break", code, f"break{end}", after=True)
            yield site.insert("statements.continue", code, f"continue{end}", after=True)
        elif holder.type == "if_statement" and not result_of(function).replace("void", ""):
            yield site.insert(
                "statements.leave_branch", code, f"return{end}", site.dialect.typed, after=True
            )
    if holder.type in grammar.LOOPS:
        yield from _forgotten_step(site, holder, code)
    outer = grammar.statement_of(holder)
    is_movable = (_is_simple(code) or "return" in inner.type) and code.line == code.end_line
    is_nested = holder.type in (*grammar.LOOPS, "if_statement")
    if is_nested and is_movable and module.stands_alone(outer):
        inside = {v.name for v in module.variables.all if outer.start <= v.start < outer.end}
        is_last = "return" not in inner.type or not outer.sibling(1)
        if not inside & _names(code) and is_last and code.sibling(-1):
            moved = module.inserted(module.line_span(outer)[1], module.indent(outer), code.text)
            edits = [module.removal(code), moved]
            yield site.mutation(
                "statements.move_out", code, edits, f"Move {site.cite(code.text)} out of its block"
            )


def _forgotten_step(site: CurlySite, loop: Code, last: Code) -> Iterator[Idea]:
    condition = grammar.bare(loop["condition"] or loop.first)
    counter, sign = condition["left"], grammar.operator(condition).text
    is_plain = loop.type != "for_statement" or not site.dialect.has_while
    if is_plain and grammar.is_comparison(condition) and counter.type == "identifier":
        targets = filter(grammar.is_target, loop["body"].find("identifier"))
        if all(target.text != counter.text for target in targets):
            text = _opposite(site.dialect.increment) if ">" in sign else site.dialect.increment
            yield site.insert(
                "statements.step", last, counter.text + text + site.module.semicolon, after=True
            )


def _borrowed(site: CurlySite) -> Iterator[Idea]:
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
        known = {v.name for v in site.visible(code)}.union(_ALWAYS_KNOWN)
        options: dict[tuple[str, bool], float] = {}
        is_end = not code.sibling(1) and (code.text[-1] in ";}" or not site.dialect.has_tail_values)
        for donor in donors:
            if not set(grammar.NAME.findall(donor.text)) <= known or donor.text == code.text:
                continue
            for after in (False, True):
                neighbour = donor.sibling(-1 if after else 1)
                if neighbour.text == code.text and donor.parent is not code.parent:
                    options[donor.text, after] = 1.0
            if donor.text not in own and is_end:
                for text in dict.fromkeys((donor.text, _opposite(donor.text))):
                    options.setdefault(
                        (text, not grammar.leaves_early(code)),
                        factor("statements:no_same_neighbour"),
                    )
        for (text, after), fit in shares(1, options):
            if not after or not grammar.leaves_early(code):
                yield site.insert("statements.borrow", code, text, fit, after=after)


def _opposite(statement: str) -> str:
    """What `pop` does to a count, given what `push` does."""
    turned = {"++": "--", "--": "++", "+=": "-=", "-=": "+="}
    return re.sub(r"\+\+|--|[+-]=", lambda found: turned[found[0]], statement, count=1)
