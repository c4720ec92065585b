"""Member names that the languages' own types have, so that a namesake is always near."""

import io
import re
from datetime import datetime
from functools import cache
from pathlib import Path

_TYPES = (str, bytes, list, dict, set, int, float, io.TextIOWrapper, Path, datetime, re.Pattern)
_OTHERS = """
    accept all any apply args body build call cancel catch clone code collect concat connect
    contains content context data debug delete done each emit equals error errors execute exit fetch
    filter
    first flat foreach from group groups has headers id includes indexof info into isempty iter json
    key kind last len length load loads dump dumps lock log map max message method min new next of
    offset ok on params parse path peek post push put query reduce reset result run send set shift
    size slice some span start status stop stream string submit sum take test text then tostring
    trim type unwrap url value wait warn
"""


def is_common(name: str) -> bool:
    return _plain(name) in _names() and not name.startswith("_")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


@cache
def _names() -> frozenset[str]:
    own = (name for each in _TYPES for name in dir(each) if not name.startswith("_"))
    return frozenset({*map(_plain, own), *_OTHERS.split()})
