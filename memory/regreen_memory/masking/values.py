"""Which values of variables are secrets, and which are ordinary settings."""

import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote

from regreen_memory.masking.plain import is_plain
from regreen_memory.masking.randomness import is_placeholder, is_random, is_wordy

_SECRET_NAME = re.compile(
    r"(?:PASSW(?:OR)?D|PASSPHRASE|SECRET|TOKEN|CREDENTIAL)S?(?:_|$)"
    r"|(?:API|ACCESS|PRIV(?:ATE)?|SECRET|AUTH|APP|MASTER|SIGN(?:ING)?|CRYPT(?:ION)?|LICEN[CS]E|SSH)"
    r"KEYS?(?:_|$)|(?:DB|SQL|PG|ROOT|ADMIN|USER|MAIL|SMTP)PWD?(?:_|$)|BASICAUTH|PASSCODE"
    r"|(?<!BY)(?<!COM|SUR|ASK|LOW)(?<!HIGH|BAND|OVER)(?<!MULTI)PASS(?:_|$)"
    r"|(?:^|_)(?:PW|KEYS?|AUTH|AUTHORIZATION|CREDS|SALT|PEPPER|COOKIE|PAT|PIN|JWT|MNEMONIC)"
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
# Logins with no `//`: `root:…@tcp(db)/shop`, `jdbc:oracle:thin:scott/…@db` and `scott/…@db:1521`.
_LOGIN = re.compile(
    r"(?i)(?!mailto:|sips?:|npm:|jdbc:|[\w.-]+:[\w.-]+@sha256:)([\w.-]+):(?![/\\])(\S+)@[\w(/\[]"
    r"|(?:jdbc:)?oracle:\w+:([\w.$-]+)/(\S+)@|([\w.$-]+)/([^\s/]+)@(?://|\(|[\w.-]+:\d)"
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

    In a file that is kept for secrets, any value counts that is not plainly a setting. The
    process's own environment is full of ids, so it is read `by_name_only`. A password that is
    also a `public` word or a user's name, as `shop` in `shop:shop@db`, is no secret.
    """
    found: set[str] = set()
    ordinary = set(public)
    for name, value in variables:
        found.update(_secrets(name, value.strip(), by_name_only))
        ordinary.update(url[1] for url in _URL.finditer(value))
        ordinary.update(_login(value)[:1])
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
    yield from (login := _login(value))[1:]
    fields = [(each[1], each[each.lastindex or 0]) for each in _FIELD.finditer(value)]
    inner = [own for field, own in fields if is_secret_name(field)]
    yield from inner
    yield from (own.replace("\\n", "\n").strip() for own in inner)
    is_record = bool(inner) and value.startswith(("{", "["))
    is_address = bool(urls and value.startswith(urls[0][0])) or bool(login and not is_named)
    if is_record or is_address or _is_path(value, is_named):
        return
    is_suspect = not (by_name_only or inner) and (_is_generated(value) or not is_plain(name, value))
    if is_named or is_suspect:
        yield (value := _SCHEME.sub("", value))
        yield from filter(_is_generated, re.split(r"[,;:|\s]+", value))
    if is_named and not login:
        # Code takes `user:password` apart, and a list of them too.
        yield from re.findall(r"(?:^|[,;\s])[\w.@-]+:([^\s,;]+)", value)


def _login(value: str) -> list[str]:
    """The user and the password, if it has them."""
    found = _LOGIN.match(value)
    return list(filter(None, found.groups())) if found else []


def _is_path(value: str, is_named: bool) -> bool:
    if value.startswith("/") and not re.search(r"\.[a-z]\w{1,4}$", value):
        # So may a password start. Each further folder speaks for a path, and so do plain words.
        signs = min(value.count("/") - 1, 2) + is_wordy(value)
        if signs < (2 if is_named else 1):
            return False
    # Base64 may start with a slash too.
    is_base64 = len(value) >= 24 and value.count("/") < 4 and "." not in value and is_random(value)
    return bool(_PATH.fullmatch(value)) and not is_base64


def _is_generated(text: str) -> bool:
    if re.fullmatch(r"[\w.@-]+\.[a-z]{2,12}(?::\d+)?", text):
        return False
    pieces = re.findall(r"[A-Za-z0-9]{12,}", text)
    is_mixed = any(not (p.isdigit() or (p.isalpha() and is_wordy(p))) for p in pieces)
    return is_mixed or is_random(text)
