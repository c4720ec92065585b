"""The files that tell a test runner which tests to run, and how."""

import posixpath

PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
SHARED_FILES = ("pyproject.toml", "tox.ini", "setup.cfg")
"""Those in which pytest may have a section, in the order in which it looks."""
_MANIFESTS = ("package.json", "tsconfig.json", "go.mod", "Cargo.toml", "pom.xml")
_NAMES = frozenset(PYTEST_FILES + SHARED_FILES + _MANIFESTS)


def is_configuration(file: str) -> bool:
    return posixpath.basename(file) in _NAMES
