"""The slips that belong to one language: a missing `await`, `in` for `of`, and its table's."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import grammar
from regreen_experts.languages.shared.edits.site import Site
from regreen_experts.languages.shared.mutation import Mutation

_AWAITED = re.compile(r"fetch|json|text|all|allSettled|race|readFile|sleep|delay|then|\w+Async")


def mutations(site: Site) -> Iterator[Mutation]:
    types = (*grammar.VALUES, *grammar.CASTS, "regex", "string")
    for code in (code for code in site.nodes(*types) if len(code.text) < 400):
        for pattern, template, weight in site.dialect.rewrites:
            found = re.fullmatch(pattern, code.text, re.S)
            if found and code.role != "function" and not grammar.is_target(code):
                mutation = site.replace(code, found.expand(site.module.quoted(template)), weight)
                if site.module.parses_with(list(mutation.edits)):
                    yield mutation
    if site.module.family == "javascript":
        yield from _awaits(site)
        yield from _javascript(site)
    for code in site.nodes("short_var_declaration"):
        # `:=` in an inner block makes a new variable, and the outer one never changes.
        outer = [site.module.variables.at(own.text, code.start - 1) for own in code["left"].parts]
        if all(outer):
            yield site.replace(grammar.operator(code), "=", 0.15)
    for code in site.nodes("method_declaration"):
        own = code["receiver"].first
        if own["type"].type == "type_identifier":
            sets = re.search(rf"\b{own['name'].text}\.\w+ *([-+*/]?= |\+\+|--)", code.text)
            yield site.replace(own["type"], f"*{own['type'].text}", 0.6 * bool(sets))


def _awaits(site: Site) -> Iterator[Mutation]:
    is_hinted = site.clues.says(r"Promise|undefined|NaN|not a function|not iterable")
    for call in site.nodes("call_expression"):
        if call.parent.type == "await_expression" or not grammar.function_of(call).text.startswith(
            ("async", "static async", "public async", "private async", "protected async")
        ):
            continue
        name, index = grammar.name_of(call), site.module.project.index
        heads = [index.text(symbol).partition("{")[0] for symbol in site.module.meant(name)]
        if heads:
            weight = 0.5 if re.search(r"\basync\b|Promise", heads[0]) else 0.01
        else:
            is_known = (
                _AWAITED.fullmatch(name.text)
                or f"await {call['function'].text}(" in site.module.text
            )
            weight = (
                0.3 if is_known else 0.0 if site.types.kind(call) else 0.05 if is_hinted else 0.02
            )
        is_returned = call.parent.type == "return_statement" and not call.inside("try_statement")
        is_chained = grammar.name_of(call.parent).text in ("then", "catch", "finally")
        if not (is_returned or is_chained):
            yield site.replace(call, f"await {call.text}", weight)


def _javascript(site: Site) -> Iterator[Mutation]:
    for loop in site.nodes("for_in_statement"):
        word = loop["operator"]
        yield site.replace(word, *(("of", 0.12) if word.text == "in" else ("in", 0.02)))
    for code in site.nodes("variable_declaration", "lexical_declaration"):
        word = code.children[0]
        if word.text == "var" and code.parent.type == "for_statement":
            yield site.replace(word, "let", 0.03)
        elif word.text == "const" and site.clues.says(
            "Assignment to constant|because it is a const"
        ):
            constant = re.escape(code.first["name"].text)
            assignment = re.search(
                rf"(?<![\w.])(?<!const ){constant} *([-+*/]?= |\+\+|--)", code.parent.text
            )
            yield site.replace(word, "let", 0.8 * bool(assignment))
    for code in site.nodes("member_expression"):
        name, dot = code["property"], code.children[1]
        if name.text == "length" and re.match(r"Map|Set", site.types.of(code["object"])):
            yield site.replace(name, "size", 0.5)
        is_set = any(grammar.is_target(own) for own in (code, code.parent, code.parent.parent))
        if dot.text == "." and not is_set and site.clues.says(f"reading '{re.escape(name.text)}'"):
            yield site.replace(dot, "?.", 0.06 if site.raised(code) else 0.01)
