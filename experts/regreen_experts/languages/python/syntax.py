"""How the index reads Python."""

from regreen_experts.symbols import Language

PYTHON = Language(
    name="python",
    title="Python",
    family="python",
    grammar="python",
    suffixes=(".py",),
    test_file=r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$",
    test_support=r"(^|/)(tests?/|conftest\.py$|noxfile\.py$|setup\.py$)",
    test_name=r"(^|\.)test[^.]*$",
    fixtures_file="conftest.py",
    test_command="python -m pytest",
    version_keys=(
        ("pyproject.toml", "project", "requires-python"),
        ("pyproject.toml", "tool", "poetry", "dependencies", "python"),
        ("setup.cfg", "options", "python_requires"),
    ),
    launcher=("manage.py", "DJANGO_SETTINGS_MODULE"),
    wrappers=("decorated_definition",),
    comment="#",
    docstring=r"""(?ms)^[ \t]*[ruRU]?("{3}|'{3}).*?\1""",
    is_indented=True,
    has_overloads=False,
    has_quick_runs=True,
)
LANGUAGES = (PYTHON,)
