"""How the index reads Java."""

from functools import partial

from regreen_experts.symbols import Language
from regreen_experts.symbols.imports import path_imports

JAVA = Language(
    name="java",
    title="Java",
    family="java",
    grammar="java",
    suffixes=(".java",),
    test_file=r"^(?!(.*/)?src/main/)(.*/)?(tests?/|(Test[A-Z]\w*|\w*(Tests?|TestCase))\.java$)",
    test_support=r"(^|/)(src/(it|testFixtures|\w+Test)/|\.mvn/|buildSrc/)",
    test_mark=r"@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b",
    test_set_up=r"\s*(@Before|(\w+ )*void setUp\()",
    test_separator=".",
    foreign=r"(^|/)(target|build)/generated",
    read_import=partial(path_imports, "."),
)
LANGUAGES = (JAVA,)
