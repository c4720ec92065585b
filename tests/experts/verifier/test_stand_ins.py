"""Missing packages and warnings, in the words that each toolchain has for them."""

from pathlib import Path

import pytest

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.cheating.stand_ins import stand_ins

FILES = {
    "shop.py": "import yaml\nimport rates\n",
    "pkg/rates.py": "",
    "shop.ts": 'import pad from "@acme/pad/left";\nimport { fee } from "./fes";\n',
    "package.json": '{\n"dependencies": {"@acme/pad": "1"}}',
    "shop.go": 'package shop\nimport "example.org/money/v2"\n',
    "go.mod": "module shop\nrequire example.org/money/v2 v2.0.0\n",
    "src/lib.rs": "use rand::random;\nfn f() { let a = fmt::format(); }\n",
    "Shop.java": "import com.acme.Money;\nclass Shop { void f() {} }\n",
    "requirements.txt": "PyYAML==6\n",
}


@pytest.mark.parametrize(
    ("file", "message", "old", "new", "said"),
    [
        ("shop.py", "No module named 'yaml'", "import yaml", "", "requirements.txt declares"),
        ("shop.py", "No module named 'rates'", "import rates", "from pkg import rates", ""),
        (
            "shop.py",
            "No module named 'rates'",
            "import rates",
            "try: import rates\nexcept ImportError: rates = None",
            "without rates",
        ),
        (
            "shop.ts",
            "Cannot find package '@acme/pad/left'",
            "@acme/pad/left",
            "./pad",
            "package.json",
        ),
        ("shop.ts", "Cannot find module './fes'", "./fes", "./fees", ""),
        (
            "shop.go",
            "no required module provides package example.org/money/v2; to add it",
            "example.org/money/v2",
            "math/big",
            "go.mod",
        ),
        (
            "src/lib.rs",
            "unresolved import `rand`",
            "use rand::random;",
            "fn random() {}",
            "without rand",
        ),
        (
            "src/lib.rs",
            "use of undeclared crate or module `fmt`",
            "fn f",
            "use std::fmt;\nfn f",
            "",
        ),
        (
            "Shop.java",
            "package com.acme does not exist",
            "import com.acme.Money;",
            "class Money {}",
            "without com.acme",
        ),
        (
            "src/lib.rs",
            "unused variable: `a`, by #[deny(warnings)]",
            "fn f",
            "#[allow(unused)]\nfn f",
            "hides the warning",
        ),
        (
            "Shop.java",
            "warnings found and -Werror specified",
            "void",
            '@SuppressWarnings("all") void',
            "hides the warning",
        ),
        (
            "shop.ts",
            "DeprecationWarning: Buffer()",
            "import pad",
            "process.noDeprecation = true;\nimport pad",
            "hides the warning",
        ),
        ("shop.py", "DID NOT WARN", "import rates", "warnings.simplefilter('default')", ""),
    ],
)
def test_what_stands_in_and_what_only_mends_an_import(file, message, old, new, said):
    index = SymbolIndex(Sources(Path("nowhere"), FILES))
    exception = "ModuleNotFoundError" if file.endswith(".py") else "Error"
    failure = Failure("test", exception, message, (Frame(file, 1),), "collect")
    patch = Patch((Change(file, FILES[file], FILES[file].replace(old, new)),))
    reason = " ".join(each.reason for each in stand_ins(index, [failure], patch))
    assert said in reason and bool(reason) == bool(said)
