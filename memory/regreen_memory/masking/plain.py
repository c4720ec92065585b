"""The values in an env file that are plainly settings, so that all others can be masked."""

import re

from regreen_memory.masking.randomness import is_wordy

_DESCRIBED = re.compile(
    r"(?i)(?:^|_)(?:ENV|ENVIRONMENT|STAGE|VERSION|TAG|IMAGE|BRANCH|MODEL?|ENGINE|DRIVER|BACKEND"
    r"|MODULE|HOSTS?|HOSTNAME|NAME|USER|USERNAME|DB|DATABASE|SCHEMA|TABLE|BUCKET|QUEUE|TOPIC|REGION"
    r"|ZONE|TYPE|FORMAT|PATTERN|REGEX|COLOU?R|ALGORITHM|CHARSET|ENCODING|PREFIX|FILE|PATH|DIR"
    r"|FLAGS|OPTS|OPTIONS|ARGS|PROFILE|PROJECT|TITLE)$"
)
_ADDRESS = re.compile(r"[\w.+@*/-]*\.[a-z]{2,12}(?::\d+)?|[\w.-]+:\d+|#[0-9A-Fa-f]{6,8}")
_TERM = re.compile(
    r"(?i)\d+[a-z]{1,3}|[\dTZ]+|(?:python|sqlite|psycopg|jinja|boto|oauth|argon|pbkdf|sha|aes|base"
    r"|utf|latin|iso|cp|[hre]s|tlsv?|http|ipv|u?int|b?float|amd|arm|win|node|java|cuda)\d\w{0,4}"
)
_SIGN = re.compile(r"[A-Za-z\d][!#$%^&*?~]|[!#^&][A-Za-z\d]")
_SHORTEST = 6


def is_plain(name: str, value: str) -> bool:
    """Words, numbers, addresses and prose are. `Summ3r-rain`, `hunter22` and `no!way` are not."""
    if len(value) < _SHORTEST or re.search(r"\s|\$\{", value) or _DESCRIBED.search(name):
        return True
    return all(_ADDRESS.fullmatch(item) or _is_words(item) for item in value.split(","))


def _is_words(text: str) -> bool:
    return not _SIGN.search(text) and all(
        len(piece) < 5 or _TERM.fullmatch(piece) or piece.isdigit() or _is_word(piece)
        for piece in re.findall(r"[^\W_]+", text)
    )


def _is_word(text: str) -> bool:
    return text.isalpha() and (is_wordy(text) or not text.isascii())
