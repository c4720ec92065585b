"""One-line bugs for the large projects, each with a test that it breaks."""

from msgspec import Struct

from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex


class Bug(Struct, frozen=True):
    file: str
    symbol: str
    right: str
    wrong: str
    test: str

    def put_into(self, project):
        """It goes into the project's only commit, so that git does not point at it."""
        index = SymbolIndex(Sources(project.root))
        code = index.text(
            next(s for s in index.outline(self.file).symbols if s.name == self.symbol)
        )
        assert code.count(self.right) == 1, self
        text = project.read(self.file).replace(code, code.replace(self.right, self.wrong))
        project.write({self.file: text.encode()})
        project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
        return project


BUGS = {
    "mpmath": [
        Bug(
            "mpmath/libmp/libintmath.py",
            "ifib",
            "b*p+aq",
            "b*p-aq",
            "mpmath/tests/test_functions.py::test_fibonacci",
        ),
    ],
    "sympy": [
        Bug(
            "sympy/discrete/transforms.py",
            "_walsh_hadamard_transform",
            "h <= n",
            "h < n",
            "sympy/discrete/tests/test_transforms.py::test_fwht_ifwht",
        ),
        Bug(
            "sympy/ntheory/egyptian_fraction.py",
            "egypt_greedy",
            "[y//x + 1]",
            "[y//x]",
            "sympy/ntheory/tests/test_egyptian_fraction.py::test_egyptian_fraction",
        ),
        Bug(
            "sympy/printing/str.py",
            "StrPrinter._print_Interval",
            "elif l and r",
            "elif l or r",
            "sympy/printing/tests/test_str.py::test_Interval",
        ),
        Bug(
            "sympy/core/intfunc.py",
            "mod_inverse",
            "c = x % m",
            "c = x % a",
            "sympy/core/tests/test_numbers.py::test_mod_inverse",
        ),
        Bug(
            "sympy/sets/sets.py",
            "Interval._measure",
            "end - self",
            "end + self",
            "sympy/sets/tests/test_sets.py::test_measure",
        ),
    ],
    "django": [
        Bug(
            "django/utils/text.py",
            "get_text_list",
            "list_[:-1]",
            "list_[:1]",
            "tests/utils_tests/test_text.py::TestUtilsText::test_get_text_list",
        ),
        Bug(
            "django/core/paginator.py",
            "Paginator.page",
            ">= self.count",
            "> self.count",
            "tests/pagination/tests.py::PaginationTests::test_page_sequence",
        ),
        Bug(
            "django/utils/duration.py",
            "_get_duration_components",
            "minutes %= 60",
            "minutes //= 60",
            "tests/utils_tests/test_duration.py::TestDurationString::test_simple",
        ),
        Bug(
            "django/core/validators.py",
            "DecimalValidator.__call__",
            "digits - decimals",
            "digits + decimals",
            "tests/validators/tests.py::TestValidators::test_validators",
        ),
        Bug(
            "django/db/models/sql/query.py",
            "Query.set_limits",
            "low_mark = min(",
            "low_mark = max(",
            "tests/queries/tests.py::QuerySetSupportsPythonIdioms::test_slicing_can_slice_again_after_slicing",
        ),
    ],
}
