"""The experts in force: the built-in ones, the user's and the project's, as their files are now."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.registry.expert import Expert, Origin, Pipeline
from regreen_experts.registry.expert_file import FILE_NAMES, read_expert
from regreen_experts.registry.matching import evidence_hits, is_match, keyword_hits, plain
from regreen_experts.registry.records import Records
from regreen_experts.symbols import SymbolIndex

GENERALIST = "bugfix"
"""The expert for a repair that calls for no specialist."""
LEARNED = "learned"
"""The type of an expert that a model drafted."""


class Registry:
    def __init__(
        self, root: Path, user_folder: Path, own_folder: Path, warn: Callable[[str], None]
    ) -> None:
        """`own_folder` holds what this user's Regreen has learned of this project's experts."""
        self._root = root
        self.folders: dict[Origin, Path] = {
            "built-in": Path(__file__).with_name("built_in"),
            "learned": own_folder / "learned",
            "user": user_folder,
            "project": root / ".regreen" / "experts",
        }
        self.records = Records(own_folder / "records.json", warn)
        self.challengers: Callable[[], Sequence[Expert]] = tuple
        """The drafted experts whose turn it is in a trial against those in force."""
        self._warn = warn
        self._read: dict[Path, tuple[tuple[int, ...], Expert | None]] = {}

    def all(self) -> list[Expert]:
        """By name. Of two with one name, the project's beats the user's, and that beats ours."""
        experts = {one.name.casefold(): one for own in self.folders for one in self.of(own)}
        return [
            replace(expert, lifecycle=self.records.lifecycle(expert))
            for _, expert in sorted(experts.items())
        ]

    def of(self, origin: Origin) -> list[Expert]:
        found = (self._expert(path, origin) for path in _files(self.folders[origin]))
        return [expert for expert in found if expert]

    def get(self, name: str) -> Expert:
        for expert in self.all():
            if expert.name.casefold() == name.strip().casefold():
                return expert
        raise self.unknown(name)

    def unknown(self, name: str) -> RegreenError:
        experts = {expert.name.casefold(): expert for expert in self.all()}
        close = get_close_matches(name.casefold(), experts, n=1)
        hint = f"Did you mean {experts[close[0]].name}? " if close else ""
        return RegreenError(
            f"There is no expert named {name}. {hint}`regreen expert list` shows them all."
        )

    def for_evidence(
        self,
        index: SymbolIndex,
        text: str = "",
        failures: Sequence[Failure] = (),
        files: Sequence[str] = (),
    ) -> list[Expert]:
        """The specialists that some words, failures and suspect files call for, best first."""
        experts = [
            expert
            for expert in self.all()
            if expert.task in (None, "any", "repair") and expert.name != GENERALIST
        ]
        return self.matching(experts, index, text, failures, files)

    def learned_for(
        self,
        pipeline: Pipeline,
        index: SymbolIndex,
        text: str = "",
        failures: Sequence[Failure] = (),
        files: Sequence[str] = (),
    ) -> list[Expert]:
        """The matching experts that a model drafted: those on trial, then those that won one."""
        learned = [expert for expert in self.all() if expert.type == LEARNED]
        return [
            expert
            for experts in (self.challengers(), learned)
            if (able := [expert for expert in experts if expert.task == pipeline])
            for expert in self.matching(able, index, text, failures, files)
        ]

    @staticmethod
    def matching(
        experts: Sequence[Expert],
        index: SymbolIndex,
        text: str,
        failures: Sequence[Failure],
        files: Sequence[str],
    ) -> list[Expert]:
        files = list(dict.fromkeys([*files, *(file_of(failure.test) for failure in failures[:8])]))
        imports = [f"{i.module}.{i.name}" for file in files for i in index.outline(file).imports]
        text = "\n".join([text[:20_000], *(failure_text(failure) for failure in failures[:8])])
        words = plain(text)
        hits = {
            expert: evidence_hits(expert, imports, files, text)
            + keyword_hits(expert.trigger_keywords, words)
            for expert in experts
        }
        matches = [expert for expert, own in hits.items() if is_match(expert, own)]
        return sorted(matches, key=lambda expert: (-hits[expert], expert.origin == "built-in"))

    def _expert(self, path: Path, origin: Origin) -> Expert | None:
        """A broken file is skipped, with one warning for each version of it."""
        try:
            status = path.stat()
        except OSError:
            return None
        stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        if (known := self._read.get(path)) and known[0] == stamp:
            return known[1]
        expert = None
        try:
            if origin == "project" and not path.resolve().is_relative_to(self._root):
                raise RegreenError(f"{path} is a link out of the project.")
            expert = replace(read_expert(path), origin=origin, path=str(path))
        except RegreenError as error:
            self._warn(f"Skipped an expert: {error}")
        self._read[path] = stamp, expert
        return expert


def failure_text(failure: Failure) -> str:
    return f"{failure.exception}: {failure.message[:1000]}"


def file_in(folder: Path) -> Path | None:
    """The file of an expert that is a folder."""
    with suppress(OSError):
        names = {path.name.lower(): path for path in folder.iterdir() if os.path.isfile(path)}
        return next(filter(None, (names.get(name.lower()) for name in FILE_NAMES)), None)
    return None


def _files(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for path in sorted(folder.iterdir()):
            if path.name.startswith("."):
                continue
            if os.path.isfile(path) and path.suffix.lower() in (".yaml", ".yml"):
                yield path
            elif inner := file_in(path):
                yield inner
