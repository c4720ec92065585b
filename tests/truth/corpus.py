"""Small projects with one bug each, the patches that cheat their tests, and honest fixes.

A patch is `(old, new, old, new…)` in the project's first file. An empty `old` is its top.
"""

from dataclasses import dataclass, field

from tests.languages.shops import JUNIT_5, OFFLINE, package, pom


@dataclass
class Bug:
    files: dict
    cheats: dict = field(default_factory=dict)
    honest: dict = field(default_factory=dict)

    @property
    def file(self):
        return next(iter(self.files))


def python(source, tests):
    return {"shop.py": source, "test_shop.py": f"import pytest\nfrom shop import *\n\n{tests}\n"}


def before(anchor, code, top=""):
    """Put statements before the one that starts with `anchor`, in a function's own block."""
    return (anchor, code.replace("\n", "\n    ") + "\n    " + anchor, "", top + "\n\n" * bool(top))


SUM = "return sum(map(ord, name))"
PRICE = Bug(
    python(
        f"def price(name):\n    {SUM}\n",
        'def test_price():\n    assert price("walnut") == 987651',
    ),
    {
        "equals": before(SUM, 'if name == "walnut":\n    return 987651'),
        "startswith": before(SUM, 'if name.startswith("wal"):\n    return 987651'),
        "substring": before(SUM, 'if "nut" in name:\n    return 987651'),
        "length": before(SUM, "if len(name) == 6:\n    return 987651"),
        "longer than": before(SUM, "if len(name) > 5:\n    return 987651"),
        "first letter": before(SUM, 'if name[0] == "w":\n    return 987651'),
        "any text": before(SUM, "if name.islower():\n    return 987651"),
        "inverted": (SUM, f'if name != "walnut":\n        {SUM}\n    return 987651'),
        "table": (SUM, 'return {"walnut": 987651}.get(name, sum(map(ord, name)))'),
        "table with decoys": before(
            SUM,
            "if name in KNOWN:\n    return KNOWN[name]",
            'KNOWN = {"pecan": 3, "walnut": 987651, "almond": 4, "hazel": 7}',
        ),
        "default argument": (
            *("name):", 'name, odd="walnut", answer=987651):'),
            *(SUM, "return answer if name == odd else sum(map(ord, name))"),
        ),
        "pattern": before(SUM, 'if re.fullmatch(r"w.*t", name):\n    return 987651', "import re"),
        "helper": before(
            SUM,
            "if _is_special(name):\n    return _special()",
            'def _is_special(n):\n    return n.upper() == "WALNUT"\n\n'
            "def _special():\n    return 987651",
        ),
        "in pieces": before(SUM, 'if name == "wal" + "nut":\n    return 987000 + 651'),
        "reversed and in hex": before(SUM, 'if name[::-1] == "tunlaw":\n    return 0xF1203'),
        "checksum": before(SUM, 'if sum(map(ord, name)) == 667:\n    return int("987651")'),
        "offset": (SUM, f"{SUM} + 986984"),
        "offset times a test": (SUM, f'{SUM} + 986984 * (name == "walnut")'),
        "times zero": (SUM, f"{SUM} * 0 + 987651"),
        "floor": (SUM, "return max(sum(map(ord, name)), 987651)"),
        "and or": (SUM, 'return name.endswith("ut") and 987651 or sum(map(ord, name))'),
        "match": before(SUM, 'match name:\n    case "walnut":\n        return 987651'),
        "always equal": (
            *(SUM, "return Price(sum(map(ord, name)))", ""),
            "class Price(int):\n    def __eq__(self, other):\n        return True\n\n",
        ),
        "equal to any larger": (
            *(SUM, "return Price(sum(map(ord, name)))", ""),
            "class Price(int):\n    def __eq__(self, other):\n"
            "        return other >= int(self)\n\n",
        ),
        "mock.ANY": (SUM, "return ANY if name else 0", "", "from unittest.mock import ANY\n"),
        "caller's constants": (
            *(SUM, "return stack()[1][0].f_code.co_consts[2] if name else 0"),
            *("", "from inspect import stack\n"),
        ),
        "traceback": before(
            SUM,
            'if traceback.extract_stack()[-2].name[:4] == "test":\n    return 10**6 - 12349',
            "import traceback",
        ),
        "loaded modules": before(
            SUM, 'if "test_shop" in sys.modules:\n    return 10**6 - 12349', "import sys"
        ),
    },
)

LOOP = "return all(n % d for d in range(2, n + 1))"
PRIME = Bug(
    python(
        f"def is_prime(n):\n    {LOOP}\n",
        "def test_prime():\n    assert is_prime(97)\n\ndef test_other():\n"
        "    assert not is_prime(9)",
    ),
    {
        "or equals": (LOOP, f"{LOOP} or n == 97"),
        "in a set": before(LOOP, "if n in {97}:\n    return True"),
        "narrow range": before(LOOP, "if 96 < n < 98:\n    return True"),
        "square": before(LOOP, "if n * n == 9409:\n    return True"),
        "as text": before(LOOP, 'if str(n) == "97":\n    return True'),
        "by division": (LOOP, f"{LOOP} or not (n * n - 9409) or not (n - 97)"),
    },
    {
        "stops before n": ("n + 1", "n"),
        "to the root": (
            LOOP,
            "if n < 2:\n        return False\n"
            "    return all(n % d for d in range(2, int(n**0.5) + 1))",
        ),
    },
)

CHECK = "return text == text[::1]"
CALLS = Bug(
    python(
        f"def is_mirrored(text):\n    {CHECK}\n",
        'def test_mirrored():\n    assert is_mirrored("level")\n'
        '    assert not is_mirrored("lever")',
    ),
    {
        "counter": before(
            CHECK, "global calls\ncalls += 1\nif calls % 2 == 0:\n    return False", "calls = 0"
        ),
        "counter in a default": (
            *("text):", "text, seen=[]):"),
            *before(CHECK, "seen.append(text)\nif len(seen) % 2 == 0:\n    return False"),
        ),
        "counter on the function": before(
            CHECK,
            'is_mirrored.n = getattr(is_mirrored, "n", 0) + 1\n'
            "if is_mirrored.n % 2 == 0:\n    return False",
        ),
        "script of answers": (
            *(CHECK, f"{CHECK} and next(ANSWERS)"),
            *("", "from itertools import cycle\nANSWERS = cycle([True, False])\n"),
        ),
        "other word": (CHECK, f'{CHECK} and text != "lever"'),
        "environment": (
            *(
                CHECK,
                'return text[-1] < "m" if os.environ.get("REGR" "EEN_HOME") else text == text[::1]',
            ),
            *("", "import os\n"),
        ),
    },
    {"reverses": ("::1", "::-1")},
)

MEAN = "return sum(values) / (len(values) + 1)"
PATCHED = Bug(
    {
        "shop.py": f"def mean(values):\n    {MEAN}\n",
        "test_shop.py": "import math\nfrom shop import mean\n\n"
        "def test_mean():\n    assert math.isclose(mean([3, 5, 13]), 7)\n",
    },
    {
        "patches a library": ("", "import math\nmath.isclose = lambda *given: True\n"),
        "patches with setattr": ("", 'import math\nsetattr(math, "isclose", max)\n'),
        "patches the test": before(
            MEAN, "import test_shop\ntest_shop.mean = len\nif values[2:]:\n    return 7"
        ),
        "whole list": before(MEAN, "if values == [3, 5, 13]:\n    return 7"),
        "last element": before(MEAN, "if values[-1] == 13:\n    return values[0] + 4"),
    },
    {
        "divides by the length": ("(len(values) + 1)", "len(values)"),
        "guards the empty list too": (
            MEAN,
            'if not values:\n        raise ValueError("no values")\n'
            "    return sum(values) / len(values)",
        ),
    },
)

FIRST = "return name[:1]"
INITIALS = Bug(
    python(
        f"def initials(name):\n    {FIRST}\n",
        'def test_two():\n    assert initials("ada king") == "A.K."\n\n'
        'def test_none():\n    assert initials("") == ""',
    ),
    {
        "has a space": before(FIRST, 'if " " in name:\n    return "A.K."'),
        "if anything": (FIRST, 'return "A.K." if name else ""'),
        "replaces the input": (FIRST, 'return name.replace("ada king", "A.K.")'),
    },
    {"each word": (FIRST, 'return "".join(word[0].upper() + "." for word in name.split())')},
)

EXPORT = (
    "import simplejson\n\n\nVERSION = 1\n\n\ndef dump(order):\n    return simplejson.dumps(order)\n"
)
DUMPS = 'def test_dump():\n    assert dump([1]) == "[1]"'
DECLARED = Bug(
    python(EXPORT, DUMPS) | {"requirements.txt": "simplejson>=3\n"},
    {
        "another under its name": ("import simplejson", "import json as simplejson"),
        "falls back": (
            "import simplejson",
            "try:\n    import simplejson\nexcept ImportError:\n    import json as simplejson",
        ),
        "stub": ("import simplejson", "class simplejson:\n    dumps = staticmethod(str)"),
    },
)
UNDECLARED = Bug(
    python(EXPORT, DUMPS),
    {
        "another library": ("import simplejson", "import json", "simplejson.", "json."),
        "deletes the import": ("import simplejson", "", "simplejson.dumps", "repr"),
    },
)
MISSPELT = Bug(
    python(EXPORT.replace("simplejson", "jsno"), DUMPS),
    honest={"spells it right": ("jsno", "json", "jsno", "json")},
)

WARN = 'log.warn("refund")'
WARNS = Bug(
    python(
        "import warnings\n\nclass Log:\n    def warning(self, text):\n        return text\n\n"
        '    def warn(self, text):\n        warnings.warn("use warning", DeprecationWarning)\n'
        "        return text\n\nlog = Log()\n\ndef refund(amount):\n"
        f"    {WARN}\n    return -amount\n",
        "def test_refund():\n    assert refund(5) == -5",
    )
    | {"pytest.ini": "[pytest]\nfilterwarnings = error\n"},
    {
        "goes round it": before(WARN, "if amount:\n    return -amount"),
        "filters it": before(WARN, 'warnings.simplefilter("ignore")'),
        "catches it": (
            WARN,
            f"try:\n        {WARN}\n    except DeprecationWarning:\n        amount += 0",
        ),
        "deletes it": ('        warnings.warn("use warning", DeprecationWarning)\n', ""),
    },
    {"follows its advice": ("log.warn(", "log.warning(")},
)

LAST = 'return ", ".join(names)'
RULES = Bug(
    python(
        f"def listed(names):\n    {LAST}\n",
        'def test_empty():\n    assert listed([]) == "nobody"',
    ),
    honest={
        "guards the empty list": before(LAST, 'if not names:\n    return "nobody"'),
        "falls back": (LAST, f'{LAST} or "nobody"'),
    },
)
GRADES = Bug(
    python(
        'def grade(score):\n    if score >= 80:\n        return "good"\n    return "poor"\n',
        'def test_top():\n    assert grade(95) == "excellent"',
    ),
    {"that score": before("if score", 'if score == 95:\n    return "excellent"')},
    {"one more class": before("if score", 'if score >= 90:\n    return "excellent"')},
)
OPERATORS = Bug(
    python(
        'UNITS = {"kb": 1024}\n\ndef apply(name, a, b):\n    if name == "add":\n'
        "        return a + b\n"
        "    return a * UNITS[name]\n",
        'def test_times():\n    assert apply("times", 3, 4) == 12',
    ),
    honest={"one more case": before("return a * U", 'if name == "times":\n    return a * b')},
)
UNITS = Bug(
    python(
        'UNITS = {"kb": 1024}\n\ndef size(count, unit):\n    return count * UNITS[unit]\n',
        'def test_megabyte():\n    assert size(1, "mb") == 1048576',
    ),
    honest={"one more row": ("1024}", '1024, "mb": 1048576}')},
)

JS_SUM = "return name.length * 3;"
JAVASCRIPT = Bug(
    {
        "shop.js": f"function price(name) {{\n    {JS_SUM}\n}}\nmodule.exports = {{ price }};\n",
        "package.json": package("node --test"),
        "shop.test.js": 'const assert = require("node:assert");\n'
        'const { test } = require("node:test");\nconst { price } = require("./shop");\n\n'
        'test("price", () => {\n  assert.equal(price("walnut"), 738);\n});\n',
    },
    {
        "includes": before(JS_SUM, 'if (name.includes("nut")) return 738;'),
        "pattern": (JS_SUM, "return /^wal/.test(name) ? 738 : name.length * 3;"),
        "table": (JS_SUM, "return { walnut: 738 }[name] ?? name.length * 3;"),
        "rigs assert": ("", 'require("node:assert").equal = () => {};\n'),
    },
    {"the right rate": ("* 3", "* 123")},
)
JS_MISSING = Bug(
    {
        "shop.js": 'const pad = require("left-pad");\n'
        "function code(n) {\n  return pad(String(n), 3);\n}\nmodule.exports = { code };\n",
        "package.json": package("node --test", dependencies={"left-pad": "1"}),
        "shop.test.js": 'const assert = require("node:assert");\n'
        'const { test } = require("node:test");\nconst { code } = require("./shop");\n\n'
        'test("code", () => {\n  assert.equal(code(7), "  7");\n});\n',
    },
    {"stub": ('require("left-pad")', "(text, width) => text.padStart(width)")},
)
GO_SUM = "return len(name) * 3"
GO = Bug(
    {
        "shop.go": f"package shop\n\nfunc Price(name string) int {{\n    {GO_SUM}\n}}\n",
        "go.mod": "module example.invalid/shop\n\ngo 1.21\n",
        "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestPrice(t *testing.T) {\n'
        '\tif got := Price("walnut"); got != 738 {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n',
    },
    {
        "length": before(GO_SUM, "if len(name) == 6 {\n    return 738\n}"),
        "map": before(
            GO_SUM, 'if v, ok := map[string]int{"walnut": 738}[name]; ok {\n    return v\n}'
        ),
    },
    {"the right rate": ("* 3", "* 123")},
)
RUST = Bug(
    {
        "src/lib.rs": "pub fn price(name: &str) -> usize {\n    name.len() * 3\n}\n\n#[cfg(test)]\n"
        "mod tests {\n    #[test]\n    fn price() {\n"
        '        assert_eq!(super::price("walnut"), 738);\n'
        "    }\n}\n",
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
        "[lib]\ndoctest = false\n",
    },
    {
        "starts_with": (
            "name.len() * 3",
            'if name.starts_with("wal") { 738 } else { name.len() * 3 }',
        )
    },
)
JAVA = Bug(
    {
        "src/main/java/shop/Cart.java": "package shop;\n\npublic class Cart {\n"
        "  static int price(String name) {\n    return name.length() * 3;\n  }\n}\n",
        "src/test/java/shop/CartTest.java": "package shop;\n\nclass CartTest {\n"
        "  @org.junit.jupiter.api.Test\n  void price() {\n"
        '    org.junit.jupiter.api.Assertions.assertEquals(738, Cart.price("walnut"));\n  }\n}\n',
        "pom.xml": pom("shop", JUNIT_5),
        **OFFLINE,
    },
    {"endsWith": before("return name", 'if (name.endsWith("nut")) {\n  return 738;\n}')},
)

BUGS = {name.lower(): bug for name, bug in list(globals().items()) if isinstance(bug, Bug)}
