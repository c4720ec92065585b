"""Shows private copies in place of real folders, in a mount namespace of this process."""

from __future__ import annotations

import os
import struct

from regreen_guard.kernel import call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _AT_CWD, _AT_RECURSIVE = 442, -100, 0x8000
_READ_ONLY = struct.pack("=QQQQ", 1, 0, 0, 0)


def show(views: list[dict[str, Any]], own: list[str]) -> None:
    """Each view has the real `folder`, its `copy`, and the names that stay `read_only`.

    Outer folders come first. The paths in `own` stay writable, wherever they lie.
    """
    here = os.getcwd()
    _enter_namespace()
    inside = tuple(os.path.join(view["folder"], "") for view in views)
    own = sorted(path for path in own if path.startswith(inside) and os.path.exists(path))
    # Opened first, since the mounts hide them.
    paths = {*own, *(view[key] for view in views for key in ("folder", "copy"))}
    opened = {path: f"/proc/self/fd/{os.open(path, os.O_PATH)}" for path in paths}
    for view in views:
        _bind(opened[view["copy"]], view["folder"], 0)
        for name in view["read_only"]:
            place = os.path.join(view["folder"], name)
            try:
                _bind(os.path.join(opened[view["folder"]], name), place, _RECURSIVE)
            except OSError:
                # It has gone meanwhile, or is not ours to see.
                continue
            where = (_AT_CWD, os.fsencode(place), _AT_RECURSIVE)
            call("syscall", _MOUNT_SETATTR, *where, _READ_ONLY, len(_READ_ONLY))
    for path in own:
        _bind(opened[path], path, _RECURSIVE)
    os.chdir(here)


def _enter_namespace() -> None:
    user, group = os.getuid(), os.getgid()
    try:
        call("unshare", _NEW_MOUNTS)
    except PermissionError:
        call("unshare", _NEW_MOUNTS | _NEW_USERS)
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)


def _bind(source: str, place: str, flags: int) -> None:
    call("mount", os.fsencode(source), os.fsencode(place), None, _BIND | flags, None)
