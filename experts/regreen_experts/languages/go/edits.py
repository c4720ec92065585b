"""The search's edits for Go: its dialect, its own slips, and answers to its compiler."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea, Mutation
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.kinds import kind_of
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor

_PACKAGES = """bufio bytes cmp context errors fmt io log maps math os reflect regexp slices sort
    strconv strings sync time unicode unicode/utf8 math/big math/bits math/rand path/filepath
    encoding/json encoding/hex encoding/base64 net/http net/url sync/atomic"""
_MISUSED = re.compile(r"cannot use (.+?) \(.*?type (\S+)\) as (\S+) value")
_MIXED = re.compile(r"invalid operation: (.+) \(mismatched types (\S+) and (\S+)\)")

DIALECT = Dialect(
    node_types={
        "number": "int_literal float_literal",
        "string": "interpreted_string_literal",
        "character": "rune_literal",
        "boolean": "true false",
        "null": "nil",
        "member": "selector_expression",
        "index": "index_expression",
        "update_statement": "inc_statement dec_statement",
        "declaration": "short_var_declaration var_declaration",
    },
    typed=True,
    strict=True,
    test="if @",
    null="nil",
    is_nullable=lambda spelled: spelled.startswith("*"),
    empty={"text": '@ == ""', "sequence": "len(@) == 0"},
    zeros={
        r"u?int\d*|float\d+|byte|rune|time\.Duration": ("0",),
        "string": ('""',),
        "bool": ("false", "true"),
        r"error|any|(\*|\[\]|map\[|func|chan|interface).*": ("nil",),
        "": ("",),
    },
    siblings="""min max, Min Max, Floor Ceil Round Trunc, Round Floor, len cap,
        HasPrefix HasSuffix Contains, TrimPrefix TrimSuffix, TrimLeft TrimRight Trim,
        TrimLeft TrimPrefix, TrimRight TrimSuffix, ToLower ToUpper TrimSpace, Index LastIndex,
        IndexByte LastIndexByte, Contains ContainsAny, Before After Equal, Split SplitAfter,
        Lock RLock, Unlock RUnlock, Sin Cos, Log Log10 Log2, IsUpper IsLower,
        IsDigit IsLetter IsSpace, Seconds Minutes Hours, Second Minute Hour Millisecond,
        Millisecond Microsecond, Add Sub, Mul Div, Div Mod, Base Dir Ext, Front Back,
        PushFront PushBack, Next Prev, Sprintf Sprint, MaxInt MinInt, MaxInt64 MinInt64,
        BigEndian LittleEndian, QueryEscape PathEscape, UTC Local""",
    wrappers={
        "float": ("math.Abs(@)", "math.Round(@)", "math.Floor(@)"),
        "number": ("max(0, @)",),
        "text": ("strings.TrimSpace(@)", "strings.ToLower(@)", "strings.ToUpper(@)"),
    },
    rewrites=(
        ("idioms.divide_as_float", r"(float\d+)\(([\w.()]+) / ([\w.()]+)\)", r"\1(\2) / \1(\3)"),
        ("idioms.round_first", r"(int\d*)\((.+[*/].+)\)", r"\1(math.Round(\2))"),
        ("idioms.replace_all", r"(strings\.Replace\(.+), 1\)", r"\1, -1)"),
        ("idioms.split_on_spaces", r"strings\.Split\((.+), \" \"\)", r"strings.Fields(\1)"),
        ("idioms.errors_is", r"(err\w*) == ((?:\w+\.)?Err\w+)", r"errors.Is(\1, \2)"),
        ("idioms.wrap_error", r"(fmt\.Errorf\(.*)%[vs](\".*err\))", r"\1%w\2"),
        ("idioms.empty_slice", r"make\((\[\][\w.*]+), ([^,]+)\)", r"make(\1, 0, \2)"),
        ("idioms.count_runes", r"len\((s|str|text|name|word)\)", r"len([]rune(\1))"),
    ),
    libraries={path: path.rpartition("/")[2] for path in _PACKAGES.split()},
    library_import='import "{path}"',
    results={"len": "int", "math": "float64"},
    boilerplate=r"err\w* != nil",
    unknown_name=r"undefined: (?:\w+\.)?(\w+)|\.(\w+) undefined \(|unknown field (\w+)",
    has_while=False,
    converts_by_call=True,
    rejects_unused=True,
    indent="\t",
    semicolon=lambda text: "",
)


def _comparisons(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        left, sign, right = code["left"], code["operator"].text, code["right"]
        is_text = "text" in (site.types.kind(left), site.types.kind(right))
        if sign in grammar.EQUALITIES and is_text and right.text != '""':
            call = f"strings.EqualFold({left.text}, {right.text})"
            yield site.replace(
                "comparisons.ignore_case", code, call if sign == "==" else f"!{call}"
            )


def _idioms(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("declaration"):
        # `:=` in an inner block makes a new variable, and the outer one never changes.
        outer = [site.module.variables.at(own.text, code.start - 1) for own in code["left"].parts]
        if outer and all(outer):
            yield site.replace("idioms.outer_variable", grammar.operator(code), "=")
    for code in site.nodes("method_declaration"):
        own = code["receiver"].first
        if own["type"].type == "type_identifier":
            sets = re.search(rf"\b{own['name'].text}\.\w+ *([-+*/]?= |\+\+|--)", code.text)
            yield site.replace(
                "idioms.pointer_receiver", own["type"], f"*{own['type'].text}", bool(sets)
            )


def _errors(module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
    """A value of the wrong type, `=` and `:=` mixed up, or an unused import."""

    def spelled(text: str) -> list[Code]:
        own = (c for c in module.on_line(line) if "".join(c.text.split()) == "".join(text.split()))
        return [grammar.bare(code) for code in own][:1]

    for text, given, wanted in _MISUSED.findall(message):
        for code in spelled(text):
            mark = "&" if wanted == f"*{given}" else "*" if given == f"*{wanted}" else ""
            yield module.change(
                "errors.convert", code, mark + code.text if mark else f"{wanted}({code.text})"
            )
    for text, left, right in _MIXED.findall(message):
        for code in spelled(text):
            for side, wanted in ((code["left"], right), (code["right"], left)):
                fit = factor("errors:may_lose_digits", kind_of(wanted) != "float")
                yield module.change(
                    "errors.convert", side, f"{wanted}({grammar.bare(side).text})", fit
                )
    for code in module.on_line(line):
        if code.type in ("assignment_statement", "declaration"):
            sign = grammar.operator(code)
            if sign.text == ":=" and "no new variables" in message:
                yield module.change("errors.declare", sign, "=")
            elif sign.text == "=" and f"undefined: {code['left'].first.text}\n" in f"{message}\n":
                yield module.change("errors.declare", sign, ":=")
    unused = set(re.findall(r'"([^"]+)" imported (?:as \w+ )?and not used', message))
    specs = [c for c in module.root.find("import_spec") if c["path"].text[1:-1] in unused]
    if edits := set(map(module.removal, specs)):
        rule, summary = "errors.unused_import", f"Remove the import of {', '.join(unused)}"
        yield Mutation(tuple(sorted(edits)), summary, factor(rule), rule)


EDITS = CurlyEdits("go", DIALECT, {"comparisons": _comparisons, "idioms": _idioms}, (_errors,))
