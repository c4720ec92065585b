"""How the index reads Rust."""

from functools import partial

from regreen_experts.symbols import Language
from regreen_experts.symbols.imports import path_imports

RUST = Language(
    name="rust",
    title="Rust",
    family="rust",
    grammar="rust",
    suffixes=(".rs",),
    test_file=r"(^|/)(tests/|(\w+_)?tests?\.rs$)",
    test_support=r"(^|/)(benches/|test_?(utils?|helpers?)\.rs$)|^(?!(.*/)?src/)(.*/)?build\.rs$",
    test_mark=r"#\[\s*(\w+::)*(test|rstest|test_case|quickcheck)\b",
    inline_test=r"#\[(?:\w+::)*test\b|assert(?:_eq|_ne)?!",
    foreign=r"^(?!(.*/)?src/(.*/)?(vendor|target)/)(.*/)?(vendor|target)/",
    prefixes=("attribute_item",),
    read_import=partial(path_imports, "::"),
)
LANGUAGES = (RUST,)
