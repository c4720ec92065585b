"""Which hosts a page may come from."""

import ipaddress
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

_DOMAINS = (
    *("stackoverflow.com", "stackexchange.com", "python.org", "readthedocs.io", "github.com"),
    *("numpy.org", "pydata.org", "scipy.org", "scikit-learn.org", "matplotlib.org", "pytorch.org"),
    *("djangoproject.com", "palletsprojects.com", "sqlalchemy.org", "pydantic.dev", "pytest.org"),
    *("tiangolo.com", "python-httpx.org", "aiohttp.org", "postgresql.org", "sqlite.org"),
)
"""Documentation, issue trackers and answers."""
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def host_of(url: str) -> str:
    """Empty if it is malformed. A bare host is its own."""
    with suppress(ValueError):
        return (urlsplit(url if "//" in url else f"//{url.strip()}").hostname or "").rstrip(".")
    return ""


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, and is no other spelling of a private one."""
    number = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(number, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(number.packed[-4:]) if number in _NAT64 else None
        if inner := inner or number.ipv4_mapped or number.sixtofour:
            return is_public(str(inner))
        if number.is_site_local:
            return False
    return number.is_global and not (number.is_multicast or number.is_reserved)


def is_wanted(url: str, allowed: Iterable[str]) -> bool:
    host = host_of(url)
    is_known = host in allowed or any(f".{host}".endswith(f".{domain}") for domain in _DOMAINS)
    return is_known and url.startswith(("http://", "https://"))
