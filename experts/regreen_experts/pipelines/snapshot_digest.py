"""All that a fix was verified on: the code, the files that tests may read, and the settings."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec

from regreen_experts.core.editor_files import is_of_an_editor
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.configuration import is_configuration
from regreen_experts.runners.environment import variables_of
from regreen_experts.runners.project.toolchains import output_folders
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.trees import scan
from regreen_experts.symbols import language_of

_MOST_IN_A_FOLDER = 20_000


def basis_of(sources: Sources, settings: RunnerSettings) -> str:
    """A digest. Take it before the tests run, so that a change while they do is noticed."""
    variables = [variables_of(own, sources.root) for own in (settings, *settings.members.values())]
    # That limit follows the budget, which has no bearing on a proof.
    settings = msgspec.structs.replace(settings, loop_timeout=0.0)
    digest = hashlib.sha256(msgspec.json.encode([settings, variables], order="deterministic"))
    code = [file for file in sources.files if language_of(file) or is_configuration(file)]
    for file in code:
        with suppress(RegreenError):
            digest.update(os.fsencode(file) + b"\0" + hashlib.sha256(sources.data(file)).digest())
    skipped = {*code, *output_folders(sources, of_any_tool=False)}
    for entry in sorted(sources.entries.keys() - skipped):
        if not is_of_an_editor(entry):
            with suppress(OSError, RegreenError):
                digest.update(ascii([*_stamps(sources, entry)]).encode())
    return digest.hexdigest()


def _stamps(sources: Sources, entry: str) -> Iterator[object]:
    """Data can be large, so its size and time stand for its content."""
    path = os.path.join(sources.root, entry)
    status = os.stat(path)
    if os.path.isdir(path) and os.path.basename(entry) != "node_modules":
        yield entry, sorted(islice(scan(path), _MOST_IN_A_FOLDER))
    elif not _is_our_output(status):
        yield entry, status.st_size, status.st_mtime_ns
    if entry in sources.buffers and sources.data(entry) != Sources(sources.root).data(entry):
        yield sources.buffers[entry]


def _is_our_output(status: os.stat_result) -> bool:
    """As `fix.log` is in `regreen fix 2> fix.log`."""
    with suppress(OSError):
        return any(os.path.samestat(status, os.fstat(stream)) for stream in (1, 2))
    return False
