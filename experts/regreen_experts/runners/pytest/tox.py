"""The environments that tox and nox have left, as a last place to find pytest."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.sources import Sources

_PACKAGES = ("lib*/*/site-packages", "Lib/site-packages")
_FOR_TESTS = re.compile(r"(py(thon|py)?[\d.]*|3[\d.]+|(unit|py)?_?tests?|unit)($|[-_])")
_FOR_ELSE = re.compile(r"lint|typ(e|ing)|mypy|pyright|doc|style|format|flake8|ruff|pkg|build")
_COMPILED = (".so", ".pyd")


def environments_in(folder: Path, package: str) -> list[Path]:
    """Those with pytest: first the ones named after the package or like tests, the newest first."""
    found = {}
    for prefix in (own for tool in (".tox", ".nox") for own in folder.glob(f"{tool}/*")):
        for packages in _packages(prefix):
            with suppress(OSError):
                if (packages / "pytest").is_dir():
                    is_plain = bool(_FOR_TESTS.match(prefix.name))
                    is_other = bool(_FOR_ELSE.search(prefix.name.removesuffix(package)))
                    is_its = bool(package) and prefix.name.endswith(package)
                    age = -packages.stat().st_mtime
                    found[prefix] = is_other, not is_its, not is_plain, age, prefix.name
    return sorted(found, key=found.__getitem__)


def is_of_tox(python: Path) -> bool:
    return any(folder.name in (".tox", ".nox") for folder in python.parents[1:3])


def installed_from(python: Path, sources: Sources, folders: Iterable[str]) -> list[str]:
    """The source folders of which this environment holds a copy, as it was at tox's last run.

    Only the installed copy has a package's compiled modules, so such a package stays as it is.
    """
    found = []
    for base in (sources.root / folder / own for folder in folders for own in ("src", "lib", "")):
        names = [own.parent.name for own in base.glob("*/__init__.py")]
        names += (own.name for own in base.glob("*.py"))
        twins = [own / name for own in _packages(python.parents[1]) for name in names]
        twins = [twin for twin in twins if twin.exists()]
        if twins and not any(_lacks_compiled(base, twin) for twin in twins):
            found.append(base.relative_to(sources.root).as_posix())
    return found


def _lacks_compiled(base: Path, twin: Path) -> bool:
    compiled = (own for suffix in _COMPILED for own in twin.rglob(f"*{suffix}"))
    return any(not (base / own.relative_to(twin.parent)).exists() for own in compiled)


def _packages(prefix: Path) -> Iterator[Path]:
    return (path for pattern in _PACKAGES for path in prefix.glob(pattern))
