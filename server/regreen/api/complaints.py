"""What a user types for a diagnosis, at any front door."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from regreen.api.targets import ids_of
from regreen_experts.core.errors import RegreenError
from regreen_experts.pipelines.diagnosis.findings import Complaint


def context_of(typed: Iterable[str]) -> dict[str, str]:
    context: dict[str, str] = {}
    for each in typed:
        key, equals, value = map(str.strip, each.partition("="))
        if not (key and equals):
            raise RegreenError(
                f"A fact about the environment is KEY=VALUE, such as python=3.12, not {each!r}."
            )
        if context.setdefault(key, value) != value:
            raise RegreenError(f"The environment gives {key} two values.")
    return context


def tests_for(
    complaint: Complaint, tests: Sequence[str], root: Path, folder: Path
) -> list[str] | None:
    """As `ids_of`. None, for no run at all, if there is a symptom or a log and no test is named."""
    return ids_of(tests, root, folder) if tests or not (complaint.words or complaint.log) else None
