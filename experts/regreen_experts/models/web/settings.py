"""Whether and where to search."""

from typing import Literal

from msgspec import Struct

Service = Literal["off", "stackexchange", "duckduckgo", "searxng"]


class WebSettings(Struct, frozen=True):
    search: Service = "off"
    url: str = ""
    """The service's address. SearXNG has no default."""
    allow_hosts: tuple[str, ...] = ()
    """Hosts whose pages may be read, even at a private address."""
