"""Every use of pytest's private parts: it has no public way to run a collected test many times.

The contract test is tests/experts/runners/test_pytest_private.py.
"""

from __future__ import annotations

import _imp
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from _pytest import tmpdir
from _pytest.assertion import rewrite
from _pytest.runner import runtestprotocol

PACKAGE = "_pytest"
"""Where pytest's own hooks are defined."""


def read_lent_bytecode() -> None:
    """Rewriting assertions takes longer than running them. pytest checks what it reads."""
    read = rewrite._read_pyc

    def read_or_borrow(source: Path, pyc: Path, *rest: Any) -> Any:
        code = read(source, pyc, *rest)
        if code is None and (code := read(source, pyc.with_suffix(".lent.pyc"), *rest)):
            _imp._fix_co_filename(code, str(source))  # type: ignore[attr-defined]
        return code

    vars(rewrite).update(_read_pyc=read_or_borrow)


def run_unreported(item: Any, following: Any) -> list[Any]:
    """Set a test up, call it, and tear down what the following node does not share."""
    return runtestprotocol(item, log=False, nextitem=following)


@contextmanager
def requested(item: Any) -> Iterator[None]:
    """Gives a test the request for its fixtures, which serves for one run."""
    if not item._request:
        item._initrequest()
    # Since pytest 7.3, `tmp_path` looks here for the reports, to see whether to keep its folder.
    if key := getattr(tmpdir, "tmppath_result_key", None):
        item.stash[key] = {}
    try:
        yield
    finally:
        item._request, item.funcargs = False, None


def take_unittest_error(item: Any) -> BaseException | None:
    """A `TestCase` raises nothing; pytest keeps its errors for the report."""
    errors = vars(item).pop("_excinfo", None)
    return errors[0].value if errors else None


def tear_down(session: Any, keep: Any) -> None:
    """End the fixtures that the node `keep` does not need; with None, all."""
    session._setupstate.teardown_exact(keep)


def forget_last_run(item: Any) -> None:
    """A method gets a new instance of its class, and captured output does not pile up."""
    item._report_sections.clear()
    if getattr(item, "cls", None) is not None:
        vars(item).pop("_instance", None)
        item._obj = None


def render_no_traceback(item: Any) -> None:
    """pytest's own rendering of a traceback costs more than most tests do."""
    vars(item).update(repr_failure=_no_text, _repr_failure_py=_no_text)


def broken_conftest(error: Any) -> Any:
    """The path of the `conftest.py` that could not be imported, if the error says that."""
    return error.path if type(error).__name__ == "ConftestImportFailure" else None


def _no_text(*arguments: object, **options: object) -> str:
    return ""
