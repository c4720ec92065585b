"""JavaScript and TypeScript. Their test runners check no types."""

import posixpath
import re

from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.kinds import kind_of
from regreen_experts.languages.shared.edits.module import ParsedModule
from regreen_experts.symbols import Symbol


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
