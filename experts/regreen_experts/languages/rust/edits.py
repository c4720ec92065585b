"""The search's edits for Rust: its dialect and its own slips. The compiler suggests imports."""

from collections.abc import Iterator
from itertools import pairwise

from regreen_experts.languages.rust import suggestions
from regreen_experts.languages.shared.edits import Idea
from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.families.operators import OTHERS
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits
from regreen_experts.languages.shared.edits.curly.site import CurlySite

_TURNED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
_IN_MACROS = OTHERS | {sign: {other: 0.08} for sign, other in _TURNED.items()}

DIALECT = Dialect(
    node_types={
        "number": "integer_literal float_literal",
        "string": "string_literal",
        "character": "char_literal",
        "boolean": "boolean_literal",
        "member": "field_expression scoped_identifier",
        "index": "index_expression",
        "assignment_expression": "compound_assignment_expr",
        "declaration": "let_declaration",
        "if_statement": "if_expression",
        "return_statement": "return_expression",
        "loop": "for_expression while_expression loop_expression",
    },
    typed=True,
    strict=True,
    test="if @",
    empty={"text": "@.is_empty()", "sequence": "@.is_empty()"},
    zeros={
        r"[iu](\d+|size)": ("0",),
        r"f\d+": ("0.0", "1.0"),
        "String": ("String::new()",),
        "&.*str": ('""',),
        "bool": ("false", "true"),
        "Option<.*": ("None",),
        "Vec<.*": ("Vec::new()",),
        "": ("",),
    },
    siblings="""min max, floor ceil round trunc, round floor, any all, first last, next last,
        min_by_key max_by_key, min_by max_by, is_some is_none, is_ok is_err, take skip,
        take_while skip_while filter, starts_with ends_with contains, strip_prefix strip_suffix,
        trim_start trim_end trim, trim_start_matches trim_end_matches trim_matches,
        to_lowercase to_uppercase, to_ascii_lowercase to_ascii_uppercase, find rfind,
        position rposition, split_once rsplit_once, split rsplit, splitn rsplitn, sum product,
        push_back push_front, pop_back pop_front, front back, keys values, windows chunks,
        checked_add checked_sub checked_mul, saturating_add saturating_sub,
        wrapping_add wrapping_sub, wrapping_sub saturating_sub, wrapping_add saturating_add,
        is_uppercase is_lowercase, is_alphabetic is_alphanumeric is_numeric,
        is_ascii_digit is_ascii_alphabetic is_ascii_alphanumeric is_ascii_hexdigit,
        Less Greater Equal, MIN MAX, sin cos, ln log10 log2, union intersection difference,
        remove swap_remove, len capacity, and or, to_be_bytes to_le_bytes,
        from_be_bytes from_le_bytes, leading_zeros trailing_zeros, rotate_left rotate_right""",
    wrappers={
        "number": {"@.abs()": 0.002, "@.max(0)": 0.0005},
        "float": {"@.abs()": 0.004, "@.round()": 0.003, "@.floor()": 0.001, "@.sqrt()": 0.001},
        "text": {"@.trim()": 0.006, "@.to_lowercase()": 0.003},
    },
    rewrites=(
        (r"([\w.()]+) - ([\w.()]+)", r"\1.saturating_sub(\2)", 0.004),
        (r"([\w.()]+) % ([\w.()]+)", r"\1.rem_euclid(\2)", 0.01),
        (r"([\w.()]+) / ([\w.()]+)", r"\1.div_ceil(\2)", 0.006),
        (r"\(([\w.()]+) / ([\w.()]+)\) as (f\d+)", r"\1 as \3 / \2 as \3", 0.2),
        (r"([\w.]+)\.len\(\)", r"\1.chars().count()", 0.006),
        (r"(.+)\.split\(.[ ].\)", r"\1.split_whitespace()", 0.08),
        (r"(.+\.(?:iter|chars|into_iter)\(\))", r"\1.rev()", 0.004),
        (r"(.+)\.unwrap\(\)", r"\1.unwrap_or_default()", 0.004),
        (r"([\w.]+)\.(cmp|partial_cmp|total_cmp)\((&?)([\w.]+)\)", r"\4.\2(\3\1)", 0.08),
    ),
    results={"len": "usize"},
    unknown_name=r"(?:cannot find|no (?:method|field|variant|function))[\w ,]* `(\w+)`",
    imports_functions=True,
    has_tail_values=True,
    counts_unsigned=True,
    is_mutable=lambda head: head.endswith("mut "),
    float_zero="0.0",
    increment=" += 1",
)


def _comparisons(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("range_expression"):
        dots = next(child for child in code.children if child.type.startswith(".."))
        if dots.end < code.end:
            yield site.replace(dots, ".." if dots.text == "..=" else "..=", 0.12)


def _operators(site: CurlySite) -> Iterator[Idea]:
    """A macro's arguments are only tokens, so the shared rules find no operators there."""
    for code in site.nodes("token_tree"):
        for before, sign in pairwise(code.children):
            if before.named and site.module.between(before.end, sign.start) == " ":
                for other, weight in _IN_MACROS.get(sign.type, {}).items():
                    yield site.replace(sign, other, weight)


_RULES = {"comparisons": _comparisons, "operators": _operators}
EDITS = CurlyEdits("rust", DIALECT, _RULES, (suggestions.mutations,))
