"""The search's edits for Rust: its dialect and its own slips. The compiler suggests imports."""

from collections.abc import Iterator
from itertools import pairwise

from regreen_experts.languages.rust import suggestions
from regreen_experts.languages.shared.edits import Idea
from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.families.operators import others
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits
from regreen_experts.languages.shared.edits.curly.site import CurlySite

_TURNED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}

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
        "number": ("@.abs()", "@.max(0)"),
        "float": ("@.abs()", "@.round()", "@.floor()", "@.sqrt()"),
        "text": ("@.trim()", "@.to_lowercase()"),
    },
    rewrites=(
        ("idioms.saturate", r"([\w.()]+) - ([\w.()]+)", r"\1.saturating_sub(\2)"),
        ("idioms.floor_mod", r"([\w.()]+) % ([\w.()]+)", r"\1.rem_euclid(\2)"),
        ("idioms.divide_up", r"([\w.()]+) / ([\w.()]+)", r"\1.div_ceil(\2)"),
        (
            "idioms.divide_as_float",
            r"\(([\w.()]+) / ([\w.()]+)\) as (f\d+)",
            r"\1 as \3 / \2 as \3",
        ),
        ("idioms.count_chars", r"([\w.]+)\.len\(\)", r"\1.chars().count()"),
        ("idioms.split_on_spaces", r"(.+)\.split\(.[ ].\)", r"\1.split_whitespace()"),
        ("idioms.reverse_items", r"(.+\.(?:iter|chars|into_iter)\(\))", r"\1.rev()"),
        ("idioms.unwrap_or_default", r"(.+)\.unwrap\(\)", r"\1.unwrap_or_default()"),
        (
            "idioms.swap_compared",
            r"([\w.]+)\.(cmp|partial_cmp|total_cmp)\((&?)([\w.]+)\)",
            r"\4.\2(\3\1)",
        ),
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
            yield site.replace("comparisons.boundary", dots, ".." if dots.text == "..=" else "..=")


def _operators(site: CurlySite) -> Iterator[Idea]:
    """A macro's arguments are only tokens, so the shared rules find no operators there."""
    for code in site.nodes("token_tree"):
        for before, sign in pairwise(code.children):
            if before.named and site.module.between(before.end, sign.start) == " ":
                yield from (site.replace(rule, sign, other) for rule, other in others(sign.type))
                if sign.type in _TURNED:
                    yield site.replace("operators.counterpart", sign, _TURNED[sign.type])


_RULES = {"comparisons": _comparisons, "operators": _operators}
EDITS = CurlyEdits("rust", DIALECT, _RULES, (suggestions.mutations,))
