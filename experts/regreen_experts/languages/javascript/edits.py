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
from regreen_experts.languages.shared.edits.curly.weights import factor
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
        "number": (
            "Math.abs(@)",
            "Math.floor(@)",
            "Math.round(@)",
            "Math.ceil(@)",
            "Math.max(0, @)",
        ),
        "text": (
            "@.trim()",
            "@.toLowerCase()",
            "@.toUpperCase()",
            "Number(@)",
            "encodeURIComponent(@)",
        ),
        "sequence": ("[...@]", "@.length", "@.filter(Boolean)"),
        "other": ("@ ?? 0", "@ ?? []"),
    },
    rewrites=(
        ("idioms.sort_numbers", r"(.+)\.sort\(\)", r"\1.sort((a, b) => a - b)"),
        ("idioms.sort_a_copy", r"([\w.]+)(\.(?:sort|reverse)\(.*\))", r"[...\1]\2"),
        ("idioms.reduce_from_zero", r"(.+\.reduce\(.+[^\s,])\)", r"\1, 0)"),
        ("idioms.map_to_number", r"(.+)\.map\(parseInt\)", r"\1.map(Number)"),
        ("idioms.radix", r"parseInt\(([^,]+)\)", r"parseInt(\1, 10)"),
        ("idioms.is_nan", r"([\w.]+) ===? NaN", r"Number.isNaN(\1)"),
        ("idioms.is_nan", r"([\w.]+) !==? NaN", r"!Number.isNaN(\1)"),
        ("idioms.month_from_one", r"(.+\.getMonth\(\))", r"\1 + 1"),
        ("idioms.last_item", r"([\w.]+)\[-1\]", r"\1[\1.length - 1]"),
        ("idioms.length_for_size", r"(.+)\.size", r"\1.length"),
        ("idioms.property_for_call", r"(.+\.(?:length|size))\(\)", r"\1"),
        (
            "idioms.call_it",
            r"([\w.]+\.(?:trim|to[A-Z]\w+|pop|shift|is[A-Z]\w+|get[A-Z]\w+))",
            r"\1()",
        ),
        ("idioms.flag_global", r"(/.+/)([a-fh-z]*)", r"\1g\2"),
        ("idioms.regex_flag", r"(/.+/[a-z]*)g([a-z]*)", r"\1\2"),
        ("idioms.regex_flag", r"(/.+/[a-h]*)([j-z]*)", r"\1i\2"),
        ("idioms.anchor", r"/([^^].*/[a-z]*)", r"/^\1"),
        ("idioms.anchor", r"(/.*[^$])(/[a-z]*)", r"\1$\2"),
        ("idioms.spread_extremes", r"Math\.(min|max)\(([\w.]+)\)", r"Math.\1(...\2)"),
        ("idioms.spread_pushed", r"(.+\.push)\(([\w.]+)\)", r"\1(...\2)"),
        ("idioms.join_tightly", r"(.+\.join)\(\)", r'\1("")'),
        ("idioms.await_each", r"(.+)\.forEach\((async .+)\)", r"await Promise.all(\1.map(\2))"),
        ("idioms.await_all", r"(.+\.map\(async .+\))", r"Promise.all(\1)"),
        ("idioms.template_string", r"""(["'])([^`]*\$\{[^`]*)\1""", r"`\2`"),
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
            is_usual = is_loose or code["right"].type == "null"
            rule = "comparisons.strictness" if is_usual else "comparisons.loosen"
            yield site.replace(rule, sign, sign.text + "=" if is_loose else sign.text[:2])
    # Truth is tested where only null and undefined, or -1, were meant.
    for code in site.values:
        if code.type in grammar.CALLS:
            if re.search("[iI]ndex", grammar.name_of(code).text):
                yield site.replace(
                    "comparisons.is_found", code, f"{code.text} !== -1", grammar.is_tested(code)
                )
        elif site.types.kind(code) != "bool" and code.type != "binary_expression":
            if grammar.is_negation(code.parent):
                yield site.replace("comparisons.is_null", code.parent, f"{code.text} == null")
            elif grammar.is_tested(code) and grammar.operator(code.parent).text != "||":
                yield site.replace("comparisons.is_not_null", code, f"{code.text} != null")
                if site.types.kind(code) == "sequence":
                    yield site.replace("comparisons.has_items", code, f"{code.text}.length > 0")


def _operators(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        sign, near = grammar.operator(code), (code.parent, code["left"], code["right"])
        is_mixed = any(own.type == code.type and grammar.level(own) <= 3 for own in near)
        if sign.text in ("||", "??") and not is_mixed:
            is_test = grammar.decides(code) and code["right"].type not in grammar.LITERALS
            other = "??" if sign.text == "||" else "||"
            yield site.replace(
                "operators.nullish", sign, other, factor("operators:only_tested", is_test)
            )
        is_rounded = "Math." in code.parent.parent.text[:6]
        if sign.text == "/" and site.types.kind(code) != "float" and not is_rounded:
            for place, name in enumerate(("floor", "ceil", "round"), 1):
                yield site.replace("operators.round", code, f"Math.{name}({code.text})", 1 / place)


def _constants(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("null"):
        yield site.replace(
            "constants.other_null", code, "null" if code.text != "null" else "undefined"
        )


def _awaits(site: CurlySite) -> Iterator[Idea]:
    is_hinted = site.clues.says(r"Promise|undefined|NaN|not a function|not iterable")
    for call in site.nodes("call_expression"):
        is_async = _ASYNC.match(grammar.function_of(call).text)
        if call.parent.type == "await_expression" or not is_async:
            continue
        name, index = grammar.name_of(call), site.module.index
        heads = [index.text(symbol).partition("{")[0] for symbol in site.module.meant(name)]
        if heads:
            fit = factor("await:not_async", not re.search(r"\basync\b|Promise", heads[0]))
        elif _AWAITED.fullmatch(name.text) or f"await {call['function'].text}(" in site.module.text:
            fit = factor("await:usual")
        else:
            fit = factor("await:hinted" if is_hinted else "await:unknown") * (
                not site.types.kind(call)
            )
        is_returned = call.parent.type == "return_statement" and not call.inside("try_statement")
        is_chained = grammar.name_of(call.parent).text in ("then", "catch", "finally")
        if not (is_returned or is_chained):
            yield site.replace("idioms.await", call, f"await {call.text}", fit)


def _idioms(site: CurlySite) -> Iterator[Idea]:
    yield from _awaits(site)
    for loop in site.nodes("loop"):
        if word := loop["operator"]:
            rule, other = ("idioms.for_of", "of") if word.text == "in" else ("idioms.for_in", "in")
            yield site.replace(rule, word, other)
    for code in site.nodes("declaration"):
        word = code.children[0]
        if word.text == "var" and code.parent.type == "for_statement":
            yield site.replace("idioms.let_for_var", word, "let")
        elif word.text == "const" and site.clues.says(_CONSTANT_SET):
            constant = re.escape(code.first["name"].text)
            assignment = rf"(?<![\w.])(?<!const ){constant} *([-+*/]?= |\+\+|--)"
            yield site.replace(
                "idioms.let_for_const", word, "let", bool(re.search(assignment, code.parent.text))
            )
    for code in site.nodes("member"):
        name, dot = code["property"], code.children[1]
        if name.text == "length" and re.match(r"Map|Set", site.types.of(code["object"])):
            yield site.replace("idioms.size_for_length", name, "size")
        is_set = any(grammar.is_target(own) for own in (code, code.parent, code.parent.parent))
        if dot.text == "." and not is_set and site.clues.says(f"reading '{re.escape(name.text)}'"):
            yield site.replace(
                "idioms.optional_chain",
                dot,
                "?.",
                factor("idioms:raised_elsewhere", not site.raised(code)),
            )


_RULES = {"comparisons": _comparisons, "operators": _operators, "constants": _constants}
EDITS = CurlyEdits("javascript", DIALECT, _RULES | {"idioms": _idioms})
