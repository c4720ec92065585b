"""The files that editors keep beside the user's, and that no test reads."""

import re

_OF_AN_EDITOR = re.compile(
    r"(^|/)(\.(idea|vscode|DS_Store)(/|$)|\.[^/]*\.sw[a-px]$|\.?#[^/]*$|4913$|\.goutputstream-\w+$)"
    r"|(~|___jb_\w+___|\.kate-swp|\.crswap|\.bck)$"
)


def is_of_an_editor(entry: str) -> bool:
    """Its settings, a swap or lock file, a backup, or what it writes on the way to a save."""
    return bool(_OF_AN_EDITOR.search(entry))
