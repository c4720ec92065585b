"""Python's assertions and expected values, for updating tests.

`sites` finds the assertions of pytest, unittest and mock, and wraps them for the probe. `literals`
reads and spells values, `bindings` says where a name gets its value, and `doctests` has the
examples in docstrings. `forms` and `outcomes` make the updates that need another assertion.

    ASSERTIONS(index).sites("tests/test_cart.py")[0].expected.text  # "5"
"""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end
from regreen_experts.evidence.comparison import Comparison, Datum
from regreen_experts.languages.python.expectations import doctests
from regreen_experts.languages.python.expectations.bindings import bindings_of
from regreen_experts.languages.python.expectations.forms import reformed
from regreen_experts.languages.python.expectations.literals import PythonLiterals
from regreen_experts.languages.python.expectations.outcomes import expecting, returning
from regreen_experts.languages.python.expectations.sites import guarded_block, sites_in, wrapping
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.interface import Binding, Example, Site
from regreen_experts.languages.shared.import_placement import import_edit


class PythonAssertions(PythonLiterals):
    evasions = re.compile(
        r"\b(skip(if|If|Unless|Test)?|SkipTest|xfail|importorskip|expectedFailure|__test__|ANY"
        r"|pytestmark|collect_ignore\w*|pytest_\w+|filterwarnings|simplefilter|suppress|approx"
        r"|try|except|return|continue|break|if|while|or|exit|monkeypatch|mocker|patch|setattr"
        r"|__eq__|__contains__)\b|\b(rel|abs|[ra]tol|places|delta|decimal) = \S+"
    )
    harmless = re.compile(
        r"assert\w*|print|len|repr|str|isinstance|type|approx|raises|warns|escape|dedent|sorted"
        r"|list|set|tuple|zip|enumerate|format|fail|subTest|startswith|endswith"
    )
    functions = ("function_definition",)
    broad_errors = ("Exception", "BaseException", "Warning", "object", "NoneType")

    def find_sites(self, root: Code) -> Iterator[Site]:
        return sites_in(self, root)

    def wrapped(self, file: str) -> Sequence[Edit]:
        return list(wrapping(file, self.sites(file)))

    def own_edits(self, comparison: Comparison) -> Sequence[Edit] | None:
        if comparison.relation == "example":
            return [doctests.updated(self.index.read(comparison.file), comparison)]
        if comparison.relation in ("raises", "warns"):
            return expecting(self, comparison)
        site = self.sites(comparison.file)[comparison.site]
        return (returning if comparison.relation == "returns" else reformed)(self, site, comparison)

    def guarded(self, site: Site) -> Code:
        return guarded_block(site.code) if site.form == "catches" else NOTHING

    def examples(self, text: str) -> list[Example]:
        return doctests.examples(text)

    def bindings(self, code: Code) -> Iterator[tuple[Binding, str]]:
        return bindings_of(self, code)

    def imported(self, file: str, value: Datum) -> Sequence[Edit]:
        name, text = value.text.partition(".")[0], self.index.read(file)
        for statement in self.root(file).parts:
            if statement["module_name"].text == value.module and statement["name"]:
                names = [part for part in statement.parts if part.role == "name"]
                later = next((part for part in names if part.text > name), None)
                margin = text.encode()[: names[-1].start].decode().rpartition("\n")[2]
                comma = ", " if margin.strip() else f",{line_end(text)}{margin}"
                at = later.start if later else names[-1].end
                return [Edit(file, at, at, name + comma if later else comma + name)]
        return [import_edit(file, text, f"from {value.module} import {name}")]


ASSERTIONS = PythonAssertions
