"""Gathers the real secrets around a project, for the gate that keeps them in."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, get_args

from regreen.settings import Settings
from regreen_experts.core.env_files import Variable, variables_around, variables_in
from regreen_experts.core.errors import RegreenError
from regreen_experts.models import Stage
from regreen_experts.models.masking import Masking
from regreen_experts.runners.environment import env_file_of
from regreen_experts.symbols import SymbolIndex
from regreen_memory.masking import Gate
from regreen_memory.masking.values import secrets_in

_Data = TypeVar("_Data")


class Secrets:
    def __init__(
        self, root: Path, settings: Callable[[], Settings], snapshot: Callable[[], SymbolIndex]
    ) -> None:
        self._root, self._settings, self._snapshot = root, settings, snapshot
        self._gate = Gate()

    def gate(self) -> Gate:
        """It knows today's values, and those that have been replaced since it first looked."""
        root = self._root
        variables, configured = variables_around(root)
        # Broken settings stop the work that they are for, and its error passes the gate too.
        with suppress(RegreenError):
            variables += self._in_settings()
        names = {root.name, *(path.stem for path in root.glob("*"))}
        values = secrets_in(variables, public=names)
        # In configuration, a plain `key` names a column or a shortcut more often than a secret.
        named = [pair for pair in configured if pair[0].lower() not in ("key", "keys")]
        values |= secrets_in([*named, *os.environ.items()], by_name_only=True, public=names)
        if not values <= self._gate.values:
            self._gate = Gate(values | self._gate.values)
        return self._gate

    def refresh(self) -> None:
        self.gate()

    def masked(self, data: _Data) -> _Data:
        """Text, or lists and mappings of it, without the secrets known at the last `refresh`."""
        masked: _Data = self._gate.masked_data(data)
        return masked

    def masking(self, stage: Stage) -> Masking:
        """Only a model that writes code needs the secrets of the code put back."""
        return Masking(self.gate, self._code) if stage == "repair" else Masking(self.gate)

    def _code(self) -> str:
        index, texts = self._snapshot(), []
        for file in index.files:
            with suppress(RegreenError):
                texts.append(index.sources.read(file).replace("\r\n", "\n"))
        return "\0".join(texts)

    def _in_settings(self) -> Iterator[Variable]:
        settings = self._settings()
        for runner in (settings.runner, *settings.runner.members.values()):
            if runner.env_file:
                yield from variables_in(env_file_of(runner, self._root))
            yield from runner.variables.items()
        memory = settings.memory
        models = [entry for stage in get_args(Stage) for entry in settings.models.chain(stage)]
        for url in (memory.embedder_url, memory.chroma_url, *(entry.url for entry in models)):
            yield "URL", url
        for variable in (memory.embedder_key_variable, *(entry.key_variable for entry in models)):
            yield "KEY", os.environ.get(variable, "")
