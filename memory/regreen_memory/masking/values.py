"""Which values of variables are secrets, and which are ordinary settings."""

import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote

from regreen_memory.masking.randomness import is_placeholder, is_random, is_wordy

_SECRET_NAME = re.compile(
    r"(?:PASSW(?:OR)?D|PASSPHRASE|SECRET|TOKEN|(?:API|ACCESS|PRIVATE)KEY|CREDENTIAL)S?(?:_|$)"
    r"|(?:^|_)(?:PASS|PW|KEYS?|AUTH|AUTHORIZATION|CREDS|SALT|PEPPER|COOKIE|PAT|PIN|JWT|MNEMONIC)"
    r"(?:_|$)|_PWD(?:_|$)|^(?:BW|OP)_SESSION"
)
# These say something about a secret, or use one of its words in another sense.
_ORDINARY_NAME = re.compile(
    r"_(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|PORT|NAME|USER(?:NAME)?|EMAIL|TYPE|MODEL?"
    r"|METHOD|BACKEND|PROVIDER|ALGORITHM|HEADER|PREFIX|SCOPES?|ISSUER|AUDIENCE|REGION|TTL|AGE|SIZE"
    r"|LENGTH|LIMIT|COUNT|ROUNDS|TIMEOUT|LIFETIME|EXPIR[A-Z]+(?:_[A-Z]+)?|SECONDS|MINUTES|DAYS|ID)$"
    r"|(?:^|_)(?:SORT|PARTITION|PRIMARY|CACHE|ROUTING|PUBLIC|GPG|CONFIG)_KEY|(?:MAX|MIN)_\w*TOKENS"
)
_URL = re.compile(
    r"(?i)[a-z][\w+.:-]{0,30}://(?:([^\s/:@]*)(?::([^\s/]*|(?!\d+/)[^\s@]*))?@)?([^\s/?#]*)(\S*)"
)
_FIELD = re.compile(r"""([A-Za-z][\w-]{0,40})["']?\s?[=:]\s?(?:"([^"]*)"|'([^']*)'|([^\s;&,]+))""")
_PATH = re.compile(r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w .~@/\\-]*")
_SCHEME = re.compile(r"(?i)^(?:bearer|basic|token) +")
_SHORTEST = 4


def secrets_in(
    variables: Iterable[tuple[str, str]],
    *,
    by_name_only: bool = False,
    public: Collection[str] = (),
) -> set[str]:
    """The secrets among the values, and inside them.

    In a file that is kept for secrets, any value that looks generated counts. The process's own
    environment is full of such ids, so it is read `by_name_only`. A password that is also a
    `public` word or a user's name, as `shop` in `shop:shop@db`, is no secret.
    """
    found: set[str] = set()
    ordinary = set(public)
    for name, value in variables:
        found.update(_secrets(name, value.strip(), by_name_only))
        ordinary.update(url[1] for url in _URL.finditer(value))
        if not is_secret_name(name):
            ordinary.add(value)
    return {
        secret
        for secret in found
        if len(secret) >= _SHORTEST
        and not is_placeholder(secret)
        and not (secret in ordinary and secret.isalpha() and is_wordy(secret))
    }


def is_secret_name(name: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", name).upper().rstrip("_0123456789")
    return bool(_SECRET_NAME.search(name)) and not _ORDINARY_NAME.search(name)


def _secrets(name: str, value: str, by_name_only: bool) -> Iterator[str]:
    is_named, urls = is_secret_name(name), list(_URL.finditer(value))
    for url in urls:
        yield from (url[2], unquote(url[2])) if url[2] else ()
        # A Sentry address has its key as the user, and a webhook has it in the path.
        is_keyed = not by_name_only or is_named or re.search("(?i)hook|dsn", name)
        rest = url[4] if is_keyed else ""
        yield from filter(_is_generated, [url[1] or "", *re.split(r"[/?&=#;\"',]", rest)])
    fields = [(each[1], each[each.lastindex or 0]) for each in _FIELD.finditer(value)]
    inner = [own for field, own in fields if is_secret_name(field)]
    yield from inner
    yield from (own.replace("\\n", "\n").strip() for own in inner)
    is_record = bool(inner) and value.startswith(("{", "["))
    if is_record or (urls and value.startswith(urls[0][0])) or _is_path(value):
        return
    if is_named or (not by_name_only and not inner and _is_generated(value)):
        yield _SCHEME.sub("", value)
        yield from filter(_is_generated, re.split(r"[,;:|\s]+", value))


def _is_path(value: str) -> bool:
    # Base64 may start with a slash too.
    is_base64 = len(value) >= 24 and value.count("/") < 4 and "." not in value and is_random(value)
    return bool(_PATH.fullmatch(value)) and not is_base64


def _is_generated(text: str) -> bool:
    if re.fullmatch(r"[\w.@-]+\.[a-z]{2,12}(?::\d+)?", text):
        return False
    pieces = re.findall(r"[A-Za-z0-9]{12,}", text)
    is_mixed = any(not (p.isdigit() or (p.isalpha() and is_wordy(p))) for p in pieces)
    return is_mixed or is_random(text)
