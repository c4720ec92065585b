"""How the index reads Go."""

import re
from collections.abc import Iterator, Mapping

from regreen_experts.symbols import Import, Language


def _read_import(words: Mapping[str, str], line: int) -> Iterator[Import]:
    """A package goes by the end of its path, without a version or a prefix such as `go-`."""
    module, alias = words["module"].strip('"`'), words.get("alias")
    name = re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2].rpartition("-")[2]
    yield Import(module, "*", "", line) if alias == "." else Import(module, "", alias or name, line)


GO = Language(
    name="go",
    title="Go",
    family="go",
    grammar="go",
    suffixes=(".go",),
    test_file=r"_test\.go$",
    test_support=r"(^|/)(testdata|testutils?)/",
    test_name=r"^(Test(?!Main$)|Example|Fuzz)([^a-z.][^.]*)?$",
    foreign=r"(^|/)(vendor|third_party)/|\.pb\.go$",
    read_import=_read_import,
)
LANGUAGES = (GO,)
