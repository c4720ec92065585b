"""Finds the assertions in a file, and wraps them so that `recorder.js` sees what they compare."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.comparison import Relation
from regreen_experts.languages.javascript.expectations.bindings import names_around
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.interface import Assertions, Site
from regreen_experts.languages.shared.expectations.origins import Origins

_EXACT = ("toBe", "toStrictEqual", "toBeNull", "toBeUndefined")
_RELATIONS: dict[Relation, str] = {
    "equal": r"toBe(Null|Undefined|CloseTo)?|to(Strict)?Equal|toMatchObject|toHave(Length|Property)"
    r"|to(HaveBeen|Be)Called(Times|(ExactlyOnce)?With)|toHaveBeen(Last|Nth)CalledWith"
    r"|(deep)?([sS]trict)?[eE]qual|partialDeepStrictEqual",
    "contains": r"toContain(Equal)?|toThrow(Error)?|throws|rejects",
    "matches": r"toMatch|match",
    "instance": r"toBeInstanceOf",
    "truth": r"toBe(Truthy|Falsy)|ok|assert",
}
_CONSTANT = re.compile(r"((?:\w+\.)*[A-Z]\w*)\.[A-Z]\w*")
_ASSERT = re.compile(r"(t\.)?assert(\.strict)?(\.\w+)?|(deep)?([sS]trict)?[eE]qual")


def matcher_of(call: Code) -> Code:
    return call["function"]["property"] or call["function"]


def _expect(call: Code) -> tuple[Code, list[str]]:
    """The call of `expect` with which a chain starts, and the names that follow it."""
    code = call["function"]
    path: list[str] = []
    while code.type == "member_expression":
        code, path = code["object"], [code["property"].text, *path]
    is_expect = code.type == "call_expression" and code["function"].text in (
        "expect",
        "expect.soft",
    )
    return (code, path) if is_expect else (NOTHING, [])


def sites_in(assertions: Assertions, root: Code) -> Iterator[Site]:
    for call in root.find("call_expression"):
        start, path = _expect(call)
        if start and path:
            yield _of_expect(call, start["arguments"].first, path)
        elif _ASSERT.fullmatch(call["function"].text):
            yield _of_assert(assertions, call)


def _relation(name: str) -> Relation:
    return next((own for own, names in _RELATIONS.items() if re.fullmatch(names, name)), "other")


def _of_expect(call: Code, actual: Code, path: list[str]) -> Site:
    name, given, form = path[-1], call["arguments"].parts, ".".join(path)
    relation = _relation(name) if set(path[:-1]) <= {"resolves", "rejects"} else "other"
    expected = given[name == "toHaveProperty" :][:1]
    if name.endswith("With") and relation == "equal":
        return Site(call, relation, actual, call["arguments"], form)
    if relation == "truth" or (name in _EXACT and not given):
        return Site(call, relation, actual, form=".".join(path[:-1]))
    if relation == "other" or not expected:
        bounds = [] if "Snapshot" in name else [own.text for own in given]
        return Site(call, "other", actual, form=" ".join([form, *bounds]))
    if name == "toBeCloseTo":
        form = " ".join([form, *(own.text for own in given[1:])])
    form = ".".join(path[:-1]) if name in _EXACT else form
    return Site(call, _by_kind(relation, expected[0]), actual, expected[0], form)


def _of_assert(assertions: Assertions, call: Code) -> Site:
    name, given = matcher_of(call).text, call["arguments"].parts
    relation = _relation(name)
    if relation == "truth" and given and given[0].type not in ("binary_expression",):
        return Site(call, relation, given[0])
    if relation in ("other", "truth") or len(given) < 2:
        bounds = (own.text for own in call["arguments"].find("number", "string"))
        return Site(call, "other", call["arguments"].first, form=" ".join([name, *bounds]))
    actual, expected = Origins(assertions).sides(*given[:2]) if relation == "equal" else given[:2]
    return Site(call, _by_kind(relation, expected), actual, expected, name)


def _by_kind(relation: Relation, expected: Code) -> Relation:
    """Several matchers take a substring, a pattern or a class alike."""
    if relation not in ("contains", "matches"):
        return relation
    if expected.type == "identifier" and re.fullmatch(r"[A-Z]\w*[a-z]\w*", expected.text):
        return "instance"
    is_text = expected.type in ("string", "template_string")
    return "matches" if expected.type == "regex" else "contains" if is_text else relation


def wrapping(file: str, text: str, sites: Sequence[Site]) -> Iterator[Edit]:
    """Only insertions. In TypeScript they move every line down by one."""
    for number, site in enumerate(sites):
        if site.relation == "other":
            continue
        call = site.code
        variables = ", ".join(f"{name}: () => {name}" for name in names_around(call))
        members = (code.text for code in site.expected.find("member_expression"))
        named = (found for text in members if (found := _CONSTANT.fullmatch(text)))
        holders = ", ".join(dict.fromkeys(f'"{own[0]}": () => {own[1]}' for own in named))
        given = [*map(json.dumps, (file, number, site.relation)), f"{{{variables}}}"]
        own = f"_regreen_({', '.join(given)}, {{{holders}}})"
        start, path = _expect(call)
        if start:
            callee, opening, closing = start["function"], f"{own}.expect(", f", {json.dumps(path)})"
        else:
            at = int(site.expected is not call["arguments"].first)
            callee, opening = call["function"], f"{own}.assert("
            closing = f", {json.dumps(matcher_of(call).text)}, {at})"
        yield Edit(file, callee.start, callee.start, opening)
        yield Edit(file, callee.end, callee.end, closing)
    if sites:
        end, recorder = len(text.encode()), Path(__file__).with_name("recorder.js")
        yield Edit(file, end, end, f"\n;{recorder.read_text('utf-8')}")
        if file.endswith(("ts", "tsx")):
            # ts-jest would refuse the recorder, which has no types. Jest reads the first comment.
            head = re.match(r"(?s)#![^\n]*\n|\s*/\*.*?\*/", text)
            at = len(head[0].encode()) if head else 0
            yield Edit(file, at, at, "// @ts-nocheck\n")
