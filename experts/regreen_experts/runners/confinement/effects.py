"""Tells from its words whether code may delete, move, write, run a program or send.

It errs towards yes, and can't see into a library whose names give nothing away.
"""

import re

from regreen_experts.core.patch import Patch

_SENDING = re.compile(
    r"""
    \b(?:subprocess|child_process|ProcessBuilder|getRuntime|reqwest|hyper|sqlx|okhttp3)\b
    | "(?:os/exec|net|net/(?:http|rpc|smtp)|database/sql)"
    | \b(?:process|net):: | \bjavax?\.(?:net|sql)
    """,
    re.VERBOSE,
)
"""A program that is run may send too."""
_WRITING = re.compile(
    r"""
    \b(?:shutil|sqlite3?|syscall)\b | "(?:os|io/ioutil)" | \bfs::
    | \bjavax?\.(?:io\.(?:File|RandomAccessFile|PrintWriter|\*)|nio\.file)
    | \b(?:os|fs|Files|FileUtils|exec)\.(?!path\b|environ\b|getenv\b|[Rr]ead|exists|stat)\w+\(
    | \bopen\([^\n]*["'][rbt]*[wax+][bt+]*["']
    | \b(?:rmtree|unlink|rmdir|mkdir|makedirs|touch|write_text|write_bytes|writeFile|appendFile)
    | \b(?:remove_?all|remove_dir|delete_?(?:dir|file|quietly|recursively))
    """,
    re.VERBOSE | re.IGNORECASE,
)


def may_send(text: str) -> bool:
    return _SENDING.search(text) is not None


def has_effects(text: str) -> bool:
    return may_send(text) or _WRITING.search(text) is not None


def adds_effects(patch: Patch) -> bool:
    """Whether it has more such calls than the code had."""
    return any(
        len(words.findall(change.after)) > len(words.findall(change.before or ""))
        for change in patch.changes
        for words in (_SENDING, _WRITING)
    )
