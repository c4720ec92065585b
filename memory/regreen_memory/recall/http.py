"""One request to an embedding server or a Chroma server."""

import ipaddress
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from regreen_memory.masking import Gate
from regreen_memory.notes.errors import Unavailable

if TYPE_CHECKING:
    import httpx


def joined(url: str, route: str) -> str:
    parts = urlsplit(url)
    return parts._replace(path=parts.path.rstrip("/") + route).geturl()


def post(name: str, url: str, body: object, key: str | None, seconds: float) -> Any:
    """The reply's JSON. `name` stands for the server in messages, as a URL can hold a secret."""
    import httpx

    host = urlsplit(url).hostname or ""
    try:
        response = _client(_is_loopback(host)).post(
            url,
            json=body,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(seconds, connect=3),
        )
        if response.is_success:
            return response.json()
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, ValueError) as error:
        raise Unavailable(f"{name} at {host} does not answer: {error}") from error
    # A server may quote the key that it refuses.
    said = Gate([key] if key else []).masked(" ".join(response.text[:2000].split()))[:200]
    raise Unavailable(f"{name} at {host} answered {response.status_code}: {said}")


@cache
def _client(direct: bool) -> "httpx.Client":
    import httpx

    return httpx.Client(trust_env=not direct)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
