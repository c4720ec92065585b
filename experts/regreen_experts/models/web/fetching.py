"""One GET, under limits on time, size and where it may lead."""

import socket
import zlib
from collections.abc import Callable, Collection, Iterator

import httpx

from regreen_experts.core.job import Job
from regreen_experts.models.address import Address
from regreen_experts.models.http import proxy_for
from regreen_experts.models.waiting import in_thread
from regreen_experts.models.web.hosts import is_public

MOST_BYTES = 1_000_000
_SECONDS = 8.0
_REDIRECTS = 4
_HEADERS = {"user-agent": "Regreen", "accept-encoding": "gzip"}
_LookUp = Callable[[str], str]
"""From a host's name to an address that may be asked. Raises Skipped."""


class Skipped(Exception):
    """The message goes on from the name of the service or page."""


def _public_address(host: str) -> str:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    numbers = [str(each[4][0]) for each in found]
    if not all(map(is_public, numbers)):
        raise Skipped(f"leads to {host}, which is not a public address")
    return numbers[0]


def fetch(
    job: Job, url: str, allowed: Collection[str], look_up: _LookUp = _public_address
) -> bytes:
    """The start of a body. Every host on the way has public addresses only, or is `allowed`."""
    try:
        with job.part(_SECONDS) as part:
            (body,) = in_thread(
                part, lambda own: _follow(own, url, allowed, look_up), lambda: _SECONDS
            )
    except TimeoutError:
        raise Skipped("took too long") from None
    except (
        httpx.HTTPError,
        httpx.InvalidURL,
        OSError,
        ValueError,
        ImportError,
        zlib.error,
    ) as error:
        raise Skipped(f"can't be read ({error})") from error
    return body


def _follow(job: Job, start: str, allowed: Collection[str], look_up: _LookUp) -> Iterator[bytes]:
    url = httpx.URL(start)
    for _ in range(_REDIRECTS + 1):
        if url.scheme not in ("http", "https"):
            raise Skipped("has no http:// or https:// address")
        host = url.raw_host.decode()
        number = host if host in allowed else look_up(host)
        proxy = proxy_for(Address(url.scheme, host, url.port or 0))
        transport = httpx.HTTPTransport(proxy=proxy, verify=url.scheme == "https")
        with (
            httpx.Client(transport=transport, timeout=_SECONDS, trust_env=False) as client,
            client.stream(
                "GET",
                # A second look-up of the name could give another address than the checked one.
                url if proxy else url.copy_with(host=number),
                headers=_HEADERS | {"host": url.netloc.decode()},
                extensions={"sni_hostname": host},
            ) as response,
        ):
            if not response.has_redirect_location:
                yield _body(job, response)
                return
            url = url.join(response.headers["location"])
    raise Skipped("redirects too often")


def _body(job: Job, response: httpx.Response) -> bytes:
    # DuckDuckGo asks whether we are human with 202.
    if response.status_code != 200:
        raise Skipped(f"answered HTTP {response.status_code}")
    kind = response.headers.get("content-type", "text/html").lower()
    if not any(word in kind for word in ("text/", "html", "json")):
        raise Skipped("is not text")
    data = bytearray()
    for chunk in response.iter_raw():
        job.check()
        data += chunk
        if len(data) >= MOST_BYTES:
            break
    # httpx would unpack without a limit.
    if "gzip" in response.headers.get("content-encoding", "").lower():
        return zlib.decompressobj(wbits=31).decompress(data, MOST_BYTES)
    return bytes(data[:MOST_BYTES])
