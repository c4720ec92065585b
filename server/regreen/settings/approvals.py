"""Which of a project's own settings and services this user has approved: a file for each."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from regreen.folders import project_folder
from regreen.settings.layers import Choice
from regreen_experts.core.errors import RegreenError


def describe(choice: Choice) -> str:
    """The whole value on one line, with any control character spelled out."""
    return f"{choice.key.name}: {json.dumps(choice.value, sort_keys=True)}"


def awaits_approval(root: Path, choice: Choice) -> bool:
    return (
        choice.from_project
        and (choice.raises_limit or choice.key.guarded(choice.value))
        and not _file(root, choice).is_file()
    )


def is_service_approved(root: Path, address: str) -> bool:
    return _named(root, "service", address).is_file()


def approve_services(root: Path, addresses: Iterable[str]) -> None:
    _keep(_named(root, "service", address) for address in addresses)


def approve(root: Path, choices: Iterable[Choice]) -> None:
    _keep(_file(root, choice) for choice in choices)


def _keep(files: Iterable[Path]) -> None:
    for file in files:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        except OSError as error:
            raise RegreenError(f"Can't keep the approval in {file}: {error.strerror}.") from error


def revoke(root: Path) -> int:
    """Forget every approval for this project, and count them."""
    files = list((project_folder(root) / "approvals").glob("*"))
    for file in files:
        file.unlink(missing_ok=True)
    return len(files)


def _file(root: Path, choice: Choice) -> Path:
    return _named(root / choice.home, choice.key.name, describe(choice))


def _named(root: Path, kind: str, text: str) -> Path:
    digest = hashlib.sha256(text.encode()).hexdigest()
    return project_folder(root) / "approvals" / f"{kind}-{digest}"
