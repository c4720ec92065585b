"""What a check against the project's history works from."""

from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.evidence.results import Failure
from regreen_experts.runners.session import Session
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.history import History


class Inquiry(Struct, dict=True):
    session: Session
    index: SymbolIndex
    history: History
    failures: Sequence[Failure]
