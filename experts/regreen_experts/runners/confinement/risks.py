"""What changed code can have only with the user's yes, and how that is put to them."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.words import listed

_WRONG = "Candidates are wrong code that runs many times, and may change or delete"


class Service(Struct, frozen=True):
    """A server that the tests talk to and did not start."""

    address: str
    product: str = ""

    def __str__(self) -> str:
        return f"{self.product or 'a server'} at {self.address}"


class Folder(Struct, frozen=True):
    """One outside the project in which the tests write, and of which no private copy can be had."""

    path: str

    def __str__(self) -> str:
        return self.path


class Unconfined(Struct, frozen=True):
    """A test runner that nothing on this machine can confine, on code that can do harm."""

    runner: str
    file: str

    def __str__(self) -> str:
        return f"{self.runner} unconfined"


Risk = Service | Folder | Unconfined

Permit = Callable[[Sequence[Risk]], None]
"""Raises `RegreenError` unless changed code may have these, which are all of one kind."""


def described(risks: Sequence[Risk]) -> str:
    names = listed(list(map(str, risks)), most=10)
    match risks[0]:
        case Service():
            return f"The tests use {names}, which they did not start. {_WRONG} data there."
        case Folder():
            return (
                f"The tests write in {names}, outside the project, and no private copy of that can"
                f" be made here. {_WRONG} what is there."
            )
        case Unconfined(runner, file):
            return (
                f"Nothing on this machine can fully confine {runner}, and {file} can change files,"
                f" run programs or connect. {_WRONG} anything that you can."
            )


def refuse(risks: Sequence[Risk]) -> None:
    remedy = {
        Service: "add --allow-services or set `allow_services`",
        Folder: "list the folder under `allow_writes` in your settings",
        Unconfined: "set `confinement: off`",
    }[type(risks[0])]
    raise RegreenError(f"{described(risks)} If that can do no harm, {remedy}.")
