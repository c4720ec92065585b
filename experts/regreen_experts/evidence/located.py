"""The part of a repair's context that the languages' code may read."""

from collections.abc import Mapping
from typing import Protocol

from regreen_experts.evidence.results import Coverage, Failure, Visit
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.symbols import Symbol, SymbolIndex


class Located(Protocol):
    """Failures with their suspects. A `Context` is one."""

    @property
    def index(self) -> SymbolIndex: ...
    @property
    def failures(self) -> tuple[Failure, ...]: ...
    @property
    def coverage(self) -> Coverage: ...
    @property
    def suspects(self) -> tuple[Suspect, ...]: ...
    @property
    def visits(self) -> Mapping[Symbol, list[Visit]]: ...
