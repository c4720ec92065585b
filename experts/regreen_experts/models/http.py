"""HTTP for the model servers: proxies, hanging up, keys, event streams and errors in words."""

import re
import socket
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx
import msgspec

from regreen_experts.core.job import Job
from regreen_experts.models.address import Address
from regreen_experts.models.keys import key_in
from regreen_experts.models.server import ServerError, TooLong, Unreachable

T = TypeVar("T")

_TOO_LONG = re.compile(
    r"context.{0,12}(length|size|window)|(prompt|input) is too (long|large)", re.I
)
_WINDOW = re.compile(r"(?:context (?:length|size|window) (?:is |of |\()(?:only )?|tokens > )(\d+)")
_NO_CREDIT = re.compile(r"insufficient.(quota|balance|credit)|credit balance|billing", re.I)
MAX_REPLY_BYTES = 32_000_000
"""With the framing of a stream, which takes some 250 bytes for each token."""
_CHECK_URL = "Check that the server is running, and the model's URL."


class Endpoint:
    def __init__(
        self,
        address: Address,
        headers: Mapping[str, str] | None = None,
        key_variable: str = "",
        remedy: str = _CHECK_URL,
    ) -> None:
        """`remedy` is what to do when nothing listens."""
        self.address = address
        self._headers = dict(headers or {})
        self._key_variable = key_variable
        self._remedy = remedy

    def fetch(self, job: Job, path: str, shape: type[T], body: object = None) -> T:
        return self.decode("\n".join(self.lines(job, path, body)), shape)

    def events(
        self, job: Job, path: str, shape: type[T], body: object, done: T | None = None
    ) -> Iterator[T | None]:
        """Server-sent events, with None for a keep-alive. A reply in plain JSON is one event."""
        plain: list[str] = []
        for line in self.lines(job, path, body):
            field, _, data = line.partition(":")
            if field == "data":
                if data.strip() == "[DONE]":
                    yield done
                    return
                yield self.decode(data, shape) if data.strip() else None
            elif field in ("", "event", "id", "retry"):
                yield None
            else:
                plain.append(line)
        if plain:
            yield self.decode("\n".join(plain), shape)

    def lines(self, job: Job, path: str, body: object = None) -> Iterator[str]:
        """The lines of the reply to a POST of `body`, or to a GET without one."""
        with ExitStack() as stack:

            def trace(event: str, info: dict[str, Any]) -> None:
                if event.endswith("connect_tcp.complete"):
                    # A copy, because TLS takes over the original.
                    line = stack.enter_context(info["return_value"].get_extra_info("socket").dup())
                    stack.enter_context(job.on_cancel(lambda: _hang_up(line)))

            try:
                response = stack.enter_context(
                    stack.enter_context(self._client()).stream(
                        "GET" if body is None else "POST",
                        self.address.url(path),
                        content=None if body is None else msgspec.json.encode(body),
                        headers={"content-type": "application/json", **self._headers},
                        extensions={"trace": trace},
                    )
                )
                if not response.is_success:
                    said = "".join(self._limited(response))[:10_000]
                    raise self.refusal(response.status_code, said, _wait(response.headers))
                # Not iter_lines, which also ends a line at a U+2028 inside a JSON string.
                pending = ""
                for chunk in self._limited(response):
                    pending += chunk
                    if "\n" in chunk:
                        *whole, pending = pending.split("\n")
                        yield from (line.removesuffix("\r") for line in whole)
                if pending:
                    yield pending
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                cause = f"can't be reached at {self.address} ({error})"
                raise Unreachable(cause, self._remedy) from error
            except (httpx.InvalidURL, UnicodeError) as error:
                raise ServerError(f"can't be asked at {self.address} ({error})") from error
            except httpx.HTTPError as error:
                raise ServerError(f"lost the connection ({error})", retry_after=0) from error

    def _limited(self, response: httpx.Response) -> Iterator[str]:
        size = 0
        for chunk in response.iter_text():
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise ServerError(f"sent over {MAX_REPLY_BYTES:,} bytes", _CHECK_URL)
            yield chunk

    def decode(self, text: str, shape: type[T]) -> T:
        try:
            data = msgspec.json.decode(text)
            if isinstance(data, dict) and (error := data.get("error")):
                # Once a reply has begun with 200, errors arrive inside it.
                code = error.get("code") if isinstance(error, dict) else None
                raise self.refusal(code if isinstance(code, int) else 500, text)
            return msgspec.convert(data, shape)
        except (msgspec.MsgspecError, RecursionError) as error:
            cause = f"got an answer from {self.address} that is not its API's: {self._brief(text)}"
            raise ServerError(cause, _CHECK_URL, status=200) from error

    def refusal(self, status: int, text: str, wait: float = 0) -> ServerError:
        cause = f"answered HTTP {status}: {self._brief(_message(text))}".removesuffix(": ")
        if status == 413 or (status != 429 and _TOO_LONG.search(text)):
            window = _WINDOW.search(text)
            return TooLong(cause, int(window[1]) if window else None)
        if status == 402 or _NO_CREDIT.search(text):
            return ServerError(cause, "Check the account's credit.", status=status)
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            return ServerError(cause, "Try again later.", status=status, retry_after=wait)
        if status in (401, 403) and self._key_variable:
            return ServerError(cause, f"Check the key in {self._key_variable}.", status=status)
        if status in (401, 403):
            remedy = "It was sent no key. Set `model_key_variable` to the variable that holds one."
            return ServerError(cause, remedy, status=status)
        remedy = "" if status in (400, 422) else "Check the model's name and URL."
        return ServerError(cause, remedy, status=status)

    def _brief(self, text: str) -> str:
        if self._key_variable and (key := key_in(self._key_variable)):
            text = text.replace(key, "[key]")
        return "".join(filter(str.isprintable, " ".join(text[:10_000].split())))[:300].rstrip(".")

    def _client(self) -> httpx.Client:
        try:
            transport = httpx.HTTPTransport(
                proxy=proxy_for(self.address),
                # Loading the certificates takes longer than a local server takes to answer.
                verify=self.address.scheme == "https",
            )
        except (ImportError, ValueError) as error:
            raise ServerError(
                "can't be reached through the proxy that the environment names",
                f"For SOCKS install httpx[socks], or add {self.address.host} to NO_PROXY.",
            ) from error
        except OSError as error:
            raise ServerError(
                f"can't load certificates ({error})", "Check SSL_CERT_FILE."
            ) from error
        timeout = httpx.Timeout(None, connect=10)
        return httpx.Client(transport=transport, timeout=timeout, trust_env=False)


def proxy_for(address: Address) -> str | None:
    if address.loopback or urllib.request.proxy_bypass(address.host):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def _message(text: str) -> str:
    """The sentence inside an error's JSON, wherever this server puts it."""
    try:
        found = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return re.sub(r"<[^>]*>", " ", text)
    for field in ("error", "detail", "message"):
        if isinstance(found, dict):
            found = found.get(field) or found
    return found if isinstance(found, str) else text


def _wait(headers: httpx.Headers) -> float:
    """`Retry-After`, which is seconds or a date."""
    value = headers.get("retry-after", "0")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0
