"""Compares POSIX paths from a project's root, without a look at the disk."""

from fnmatch import fnmatchcase


def is_in(path: str, folder: str) -> bool:
    """Whether it is that folder or lies below it. The empty folder is the root."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def fits_glob(parts: list[str], pattern: list[str]) -> bool:
    """In the pattern, `**` stands for any number of folders."""
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(fits_glob(parts[at:], pattern[1:]) for at in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and fits_glob(parts[1:], pattern[1:])
