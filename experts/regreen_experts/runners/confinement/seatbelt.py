"""The profile for macOS's `sandbox-exec`. Of the rules that match, the last one decides."""

import json
from collections.abc import Iterator, Sequence

from regreen_experts.runners.confinement.rules import ANY_PORT, Rules, is_loopback

PROGRAM = "sandbox-exec"
_DEVICES = r"^/dev/(null|zero|tty|ptmx|dtracehelper|fd/[0-9]+|ttys[0-9]+)$"
_OF_THE_SYSTEM = ("/private/var/run/mDNSResponder", "/private/var/run/syslog")


def wrapped(command: Sequence[str], rules: Rules) -> list[str]:
    return [PROGRAM, "-p", "\n".join(_profile(rules)), *command]


def _profile(rules: Rules) -> Iterator[str]:
    yield from ("(version 1)", "(allow default)", "(deny file-write*)")
    yield f'(allow file-write* (regex #"{_DEVICES}"))'
    own = [_quoted(path) for path, zone in rules.zones.items() if zone == "own"]
    yield from (f"(allow file-write* (subpath {path}))" for path in own)
    yield from ("(deny signal)", "(allow signal (target same-sandbox))")
    if rules.any_service:
        return
    # It can't tell who started a server, so the ports that were taken before stand for that.
    yield from ("(deny network-outbound)", '(allow network-outbound (remote ip "localhost:*"))')
    for port in rules.busy_ports:
        yield f'(deny network-outbound (remote ip "localhost:{port}"))'
    yield from (f"(allow network-outbound (subpath {path}))" for path in own)
    yield from (f"(allow network-outbound (literal {_quoted(path)}))" for path in _OF_THE_SYSTEM)
    for host, port in (*(own[:2] for own in rules.services), *rules.aimed):
        # The only hosts that it knows are `localhost` and `*`.
        number = "*" if port == ANY_PORT else port
        where = f'(remote ip "{"localhost" if is_loopback(host) else "*"}:{number}")'
        yield f"(allow network-outbound {where if port else f'(literal {_quoted(host)})'})"


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
