"""What a page is given, and its ways to answer."""

import math
import secrets
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import quote, urlencode

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, RedirectResponse, Response

from regreen.api import Diagnosis, RegreenError, Work, Worker, Workspace
from regreen.web.rendering import render

_Item = TypeVar("_Item")


class WebDiagnosis(Struct, frozen=True):
    typed: Mapping[str, str]
    work: Work[Diagnosis | None]


class WebState:
    """What lasts from one request to the next."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.top = f"/{secrets.token_hex(12)}"
        """The path below which all pages lie. `Guard` says why."""
        self.worker = Worker()
        self.diagnoses: dict[str, WebDiagnosis] = {}
        self.warnings: deque[str] = deque(maxlen=5)
        """Those that no page has shown yet."""
        workspace.on_warning = self.warnings.append


class Paged(Struct, Generic[_Item], frozen=True):
    """One page of a long list."""

    rows: Sequence[_Item]
    number: int
    last: int
    total: int


class Visit(Struct, frozen=True):
    state: WebState
    path: str
    id: str = ""
    """Of the note, run or expert that the path names."""
    fields: Mapping[str, str] = {}
    """The query and the form."""

    @property
    def workspace(self) -> Workspace:
        return self.state.workspace

    def field(self, name: str) -> str:
        return self.fields.get(name, "").replace("\r\n", "\n").strip()

    def choice(self, name: str, choices: Sequence[_Item]) -> _Item:
        for choice in choices:
            if self.field(name) == choice:
                return choice
        known = ", ".join(str(choice) for choice in choices if choice)
        raise RegreenError(f"`{name}` is one of {known}, not {self.field(name)!r}.")

    def subject(self, get: Callable[[str], _Item]) -> _Item:
        """What the path's id names."""
        try:
            return get(self.id)
        except RegreenError as error:
            raise HTTPException(404, str(error)) from error

    def paged(self, items: Sequence[_Item], size: int = 50) -> Paged[_Item]:
        last, typed = max(1, math.ceil(len(items) / size)), self.field("page")[:9]
        number = min(max(int(typed), 1), last) if typed.isdecimal() else 1
        return Paged(items[(number - 1) * size : number * size], number, last, len(items))

    def address(self, **changes: object) -> str:
        """This page's, with other fields."""
        fields = {name: value for name, value in {**self.fields, **changes}.items() if value}
        return f"{self.state.top}{quote(self.path)}?{urlencode(fields)}"

    def relative(self, path: str) -> str:
        """From the project's root, if it is in the project."""
        root = self.workspace.root
        return Path(path).relative_to(root).as_posix() if Path(path).is_relative_to(root) else path

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        queued = self.state.warnings
        warnings = dict.fromkeys(list(queued))
        if not values.get("refresh"):
            queued.clear()
        html = render(template, visit=self, top=self.state.top, warnings=warnings, **values)
        # A test's message or a file's name may hold half a surrogate pair.
        return HTMLResponse(html.encode(errors="replace"), status)

    def error(self, message: str, status: int) -> Response:
        return self.page("error.html", status, message=message)

    def redirect(self, path: str, **fields: str) -> Response:
        address = f"{self.state.top}{quote(path)}?{urlencode(fields)}"
        return RedirectResponse(address.rstrip("?"), 303)
