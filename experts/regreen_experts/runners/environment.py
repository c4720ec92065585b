"""The variables that the settings give the tests, and paths in them moved to a copy."""

import os
import re
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.session import RunnerSettings

_PIECE = re.compile(f"[^={os.pathsep}]+")


def env_file_of(settings: RunnerSettings, root: Path) -> Path:
    return root / os.path.expanduser(settings.env_file.replace("${workspaceFolder}", str(root)))


def variables_of(settings: RunnerSettings, root: Path) -> dict[str, str]:
    """Those of `env_file`, and over them those of `env`."""
    if not settings.env_file:
        return dict(settings.variables)
    from dotenv import dotenv_values

    file = env_file_of(settings, root)
    try:
        with file.open(encoding="utf-8-sig") as stream:
            values = dotenv_values(stream=stream)
    except OSError as error:
        raise RegreenError(f"Can't read the `env_file` {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise RegreenError(f"The `env_file` {file} is not UTF-8. Save it as that.") from error
    known = {name: value for name, value in values.items() if value is not None}
    if "\0" in "".join([*known, *known.values()]):
        raise RegreenError(f"The `env_file` {file} is not UTF-8. Save it as that.")
    return known | settings.variables


def moved(text: str, copy: Copy, seen_at: str = "") -> str:
    """An argument or a variable, with its paths into the project leading into the copy.

    `seen_at` is the copy's root as the tests see it, if that is another path.
    """
    root = copy.sources.root

    def resolved(piece: re.Match[str]) -> str:
        # An editor spells the root as the user opened it, which may be through a link.
        if not os.path.isabs(piece[0]) or piece[0].startswith("//"):
            return piece[0]
        path = Path(piece[0])
        for folder in (path, *path.parents):
            if os.path.realpath(folder) == str(root):
                return str(root) + piece[0][len(str(folder)) :]
        return piece[0]

    def in_copy(found: re.Match[str]) -> str:
        # The copy has no environments and no caches, so paths into those stay.
        below = found[1] or ""
        if os.path.lexists(root / below[1:]) and not os.path.lexists(copy.root / below[1:]):
            return found[0]
        return (seen_at or str(copy.root)) + below

    ends = rf"(?:([/\\][^/\\{os.pathsep}]*)|(?=$|{os.pathsep}))"
    return re.sub(rf"(?<![\w.-]){re.escape(str(root))}{ends}", in_copy, _PIECE.sub(resolved, text))
