"""The search's edits for JavaScript, TypeScript and Vue, whose test runners check no types."""

import posixpath
import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Idea
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.kinds import kind_of
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.module import ParsedModule
from regreen_experts.symbols import Symbol

_AWAITED = re.compile(r"fetch|json|text|all|allSettled|race|readFile|sleep|delay|then|\w+Async")
_ASYNC = re.compile(r"((static|public|private|protected) )?async")
_CONSTANT_SET = "Assignment to constant|because it is a const"


def _semicolon(text: str) -> str:
    return ";" * bool(re.search(r"(?m);\s*$", text))


def _project_import(module: ParsedModule, symbol: Symbol) -> str:
    path = posixpath.relpath(symbol.file, posixpath.dirname(module.file) or ".")
    path = path if path.startswith("../") else f"./{path}"
    own = [one.module for one in module.outline.imports if one.module.startswith(".")]
    if own and not own[0].endswith("js"):
        path = posixpath.splitext(path)[0]
    elif own:
        path = re.sub(r"\.ts$", ".js", path)
    is_common = re.search(r"\brequire\(|\bmodule\.exports\b", module.text)
    form = 'const { %s } = require("%s")' if is_common else 'import { %s } from "%s"'
    return module.quoted(form) % (symbol.short_name, path) + _semicolon(module.text)


DIALECT = Dialect(
    node_types={
        "boolean": "true false",
        "null": "undefined",
        "member": "member_expression",
        "index": "subscript_expression",
        "assignment_expression": "augmented_assignment_expression",
        "declaration": "lexical_declaration variable_declaration",
        "loop": "for_in_statement while_statement do_statement",
        "block": "statement_block",
    },
    typed=False,
    strict=False,
    equal="===",
    is_nullable=lambda spelled: kind_of(spelled) not in ("number", "bool"),
    empty={"text": "!@", "sequence": "@.length === 0", "": "@.length === 0"},
    zeros={
        "number": ("0",),
        "string": ('""',),
        "boolean": ("false", "true"),
        r".*\[\]|Array<.*": ("[]",),
        "void": ("",),
        ".*": ("0", "null", "undefined", "[]", '""', "false"),
    },
    throw='throw new @("Invalid argument")',
    siblings="""min max, floor ceil round trunc, round floor, some every, find filter findIndex,
        find findLast, map forEach filter flatMap, map flatMap, push unshift, pop shift,
        indexOf lastIndexOf, startsWith endsWith includes, toLowerCase toUpperCase,
        trimStart trimEnd trim, padStart padEnd, slice splice, substring substr slice,
        keys values entries, replace replaceAll, parseInt parseFloat, reduce reduceRight,
        match matchAll, test exec, all allSettled race any, resolve reject,
        then catch, call apply, has get, add delete, charAt charCodeAt, toFixed toPrecision,
        getDate getDay, getFullYear getYear, isInteger isFinite isNaN, sin cos, log log10 log2,
        encodeURI encodeURIComponent, decodeURI decodeURIComponent, encodeURI decodeURI,
        encodeURIComponent decodeURIComponent, parse stringify, sort toSorted,
        reverse toReversed, concat push, dirname basename, join resolve""",
    wrappers={
        "number": {
            "Math.abs(@)": 0.003,
            "Math.floor(@)": 0.002,
            "Math.round(@)": 0.002,
            "Math.ceil(@)": 0.001,
            "Math.max(0, @)": 0.002,
        },
        "text": {
            "@.trim()": 0.006,
            "@.toLowerCase()": 0.006,
            "@.toUpperCase()": 0.001,
            "Number(@)": 0.002,
            "encodeURIComponent(@)": 0.001,
        },
        "sequence": {"[...@]": 0.003, "@.length": 0.002, "@.filter(Boolean)": 0.001},
        "other": {"@ ?? 0": 0.001, "@ ?? []": 0.0005},
    },
    rewrites=(
        (r"(.+)\.sort\(\)", r"\1.sort((a, b) => a - b)", 0.2),
        (r"([\w.]+)(\.(?:sort|reverse)\(.*\))", r"[...\1]\2", 0.05),
        (r"(.+\.reduce\(.+[^\s,])\)", r"\1, 0)", 0.02),
        (r"(.+)\.map\(parseInt\)", r"\1.map(Number)", 0.3),
        (r"parseInt\(([^,]+)\)", r"parseInt(\1, 10)", 0.01),
        (r"([\w.]+) ===? NaN", r"Number.isNaN(\1)", 0.5),
        (r"([\w.]+) !==? NaN", r"!Number.isNaN(\1)", 0.5),
        (r"(.+\.getMonth\(\))", r"\1 + 1", 0.15),
        (r"([\w.]+)\[-1\]", r"\1[\1.length - 1]", 0.4),
        (r"(.+)\.size", r"\1.length", 0.02),
        (r"(.+\.(?:length|size))\(\)", r"\1", 0.3),
        (r"([\w.]+\.(?:trim|to[A-Z]\w+|pop|shift|is[A-Z]\w+|get[A-Z]\w+))", r"\1()", 0.02),
        (r"(/.+/)([a-fh-z]*)", r"\1g\2", 0.04),
        (r"(/.+/[a-z]*)g([a-z]*)", r"\1\2", 0.02),
        (r"(/.+/[a-h]*)([j-z]*)", r"\1i\2", 0.02),
        (r"/([^^].*/[a-z]*)", r"/^\1", 0.015),
        (r"(/.*[^$])(/[a-z]*)", r"\1$\2", 0.015),
        (r"Math\.(min|max)\(([\w.]+)\)", r"Math.\1(...\2)", 0.3),
        (r"(.+\.push)\(([\w.]+)\)", r"\1(...\2)", 0.01),
        (r"(.+\.join)\(\)", r'\1("")', 0.05),
        (r"(.+)\.forEach\((async .+)\)", r"await Promise.all(\1.map(\2))", 0.2),
        (r"(.+\.map\(async .+\))", r"Promise.all(\1)", 0.05),
        (r"""(["'])([^`]*\$\{[^`]*)\1""", r"`\2`", 0.4),
    ),
    unknown_name=r"([\w$]+)\)? is not (?:defined|a function|a constructor)"
    r"|(?:Cannot find name|Property|export named|no exported member(?: named)?) '([\w$]+)'",
    project_import=_project_import,
    imports_functions=True,
    own_member="this.@",
    semicolon=_semicolon,
    quote=lambda text: "'" if text.count("'") > text.count('"') else '"',
)


def _comparisons(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        sign = grammar.operator(code)
        if sign.text in grammar.EQUALITIES:
            is_loose = len(sign.text) == 2
            weight = 0.05 if is_loose or code["right"].type == "null" else 0.002
            yield site.replace(sign, sign.text + "=" if is_loose else sign.text[:2], weight)
    # Truth is tested where only null and undefined, or -1, were meant.
    for code in site.values:
        if code.type in grammar.CALLS:
            if re.search("[iI]ndex", grammar.name_of(code).text):
                yield site.replace(code, f"{code.text} !== -1", 0.3 * grammar.is_tested(code))
        elif site.types.kind(code) != "bool" and code.type != "binary_expression":
            if grammar.is_negation(code.parent):
                yield site.replace(code.parent, f"{code.text} == null", 0.02)
            elif grammar.is_tested(code) and grammar.operator(code.parent).text != "||":
                yield site.replace(code, f"{code.text} != null", 0.015)
                if site.types.kind(code) == "sequence":
                    yield site.replace(code, f"{code.text}.length > 0", 0.08)


def _operators(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        sign, near = grammar.operator(code), (code.parent, code["left"], code["right"])
        is_mixed = any(own.type == code.type and grammar.level(own) <= 3 for own in near)
        if sign.text in ("||", "??") and not is_mixed:
            is_test = grammar.decides(code) and code["right"].type not in grammar.LITERALS
            other = "??" if sign.text == "||" else "||"
            yield site.replace(sign, other, 0.005 if is_test else 0.08)
        is_rounded = "Math." in code.parent.parent.text[:6]
        if sign.text == "/" and site.types.kind(code) != "float" and not is_rounded:
            for name, weight in (("floor", 0.03), ("ceil", 0.015), ("round", 0.01)):
                yield site.replace(code, f"Math.{name}({code.text})", weight)


def _constants(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("null"):
        yield site.replace(code, "null" if code.text != "null" else "undefined", 0.02)


def _awaits(site: CurlySite) -> Iterator[Idea]:
    is_hinted = site.clues.says(r"Promise|undefined|NaN|not a function|not iterable")
    for call in site.nodes("call_expression"):
        is_async = _ASYNC.match(grammar.function_of(call).text)
        if call.parent.type == "await_expression" or not is_async:
            continue
        name, index = grammar.name_of(call), site.module.index
        heads = [index.text(symbol).partition("{")[0] for symbol in site.module.meant(name)]
        if heads:
            weight = 0.5 if re.search(r"\basync\b|Promise", heads[0]) else 0.01
        elif _AWAITED.fullmatch(name.text) or f"await {call['function'].text}(" in site.module.text:
            weight = 0.3
        else:
            weight = 0.0 if site.types.kind(call) else 0.05 if is_hinted else 0.02
        is_returned = call.parent.type == "return_statement" and not call.inside("try_statement")
        is_chained = grammar.name_of(call.parent).text in ("then", "catch", "finally")
        if not (is_returned or is_chained):
            yield site.replace(call, f"await {call.text}", weight)


def _idioms(site: CurlySite) -> Iterator[Idea]:
    yield from _awaits(site)
    for loop in site.nodes("loop"):
        if word := loop["operator"]:
            yield site.replace(word, *(("of", 0.12) if word.text == "in" else ("in", 0.02)))
    for code in site.nodes("declaration"):
        word = code.children[0]
        if word.text == "var" and code.parent.type == "for_statement":
            yield site.replace(word, "let", 0.03)
        elif word.text == "const" and site.clues.says(_CONSTANT_SET):
            constant = re.escape(code.first["name"].text)
            assignment = rf"(?<![\w.])(?<!const ){constant} *([-+*/]?= |\+\+|--)"
            yield site.replace(word, "let", 0.8 * bool(re.search(assignment, code.parent.text)))
    for code in site.nodes("member"):
        name, dot = code["property"], code.children[1]
        if name.text == "length" and re.match(r"Map|Set", site.types.of(code["object"])):
            yield site.replace(name, "size", 0.5)
        is_set = any(grammar.is_target(own) for own in (code, code.parent, code.parent.parent))
        if dot.text == "." and not is_set and site.clues.says(f"reading '{re.escape(name.text)}'"):
            yield site.replace(dot, "?.", 0.06 if site.raised(code) else 0.01)


_RULES = {"comparisons": _comparisons, "operators": _operators, "constants": _constants}
EDITS = CurlyEdits("javascript", DIALECT, _RULES | {"idioms": _idioms})
