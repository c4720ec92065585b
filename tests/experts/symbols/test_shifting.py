import random

import pytest

from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.outline import outline_of
from regreen_experts.symbols.shifting import keep_for_shifting, shifted

PYTHON = (
    "def f{0}(a):\n    b = a\n    return b\n\nimport m{0}\n\nclass C{0}:\n    x = 1\n\n"
    "    @cached\n    def g(self):\n        y = 2\n        return y\n\n    def h(self): pass\n\n"
)
RUST = (
    "pub fn f{0}(a: i32) -> i32 {{\n    let b = a;\n    b\n}}\n\nimpl C{0} {{\n"
    "    fn g(&self) {{\n        go();\n    }}\n}}\n\n#[cfg(test)]\nmod t{0} {{\n"
    "    #[test]\n    fn t() {{\n        go();\n    }}\n}}\n"
)
LINES = [
    "",
    "    z()",
    "        z();",
    "z()",
    "    import q",
    "def new():",
    "}",
    "    (",
    "    # c",
]


@pytest.mark.parametrize(("file", "part"), [("big.py", PYTHON), ("big.rs", RUST)])
def test_a_shifted_outline_is_the_one_that_a_whole_parse_gives(file, part):
    chance, language = random.Random(1), language_for(file)
    text = "".join(map(part.format, range(12))) + f"{language.comment} {'x' * 20_000}\n"
    keep_for_shifting(file, text, outline_of(language, file, text))
    found = 0
    for _ in range(300):
        lines = text.split("\n")
        at = chance.randrange(len(lines) - 2)
        lines[at : at + chance.randrange(2)] = chance.choices(LINES, k=chance.randrange(3))
        if outline := shifted(language, file, edited := "\n".join(lines)):
            assert outline == outline_of(language, file, edited), lines[max(0, at - 3) : at + 4]
            found += edited != text
    assert found > 8
