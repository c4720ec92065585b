"""Updates that keep a test strict, and may still turn it into a test of something else."""

import re
from collections.abc import Iterable, Iterator, Sequence

from regreen_experts.languages.shared.expectations.interface import Assertions, Site
from regreen_experts.languages.shared.expectations.origins import Origins
from regreen_experts.verifier.updates.strictness import by_owner
from regreen_experts.verifier.updates.turns import turns

_EXIT = re.compile(r"(?i)exit_?(code|status)|return_?code|\bret\b|\brc\b|\.code$")
_SUCCESS, _REFUSAL = re.compile(r"(?<!\d)[23]\d\d(?!\d)|\bOK$"), re.compile(r"(?<!\d)4\d\d(?!\d)")
_COMPLAINT = re.compile(r"(?i)error|usage:|invalid|not found|no such|unknown|missing|cannot|fail")
_CATCHING = re.compile(r"(?i)catches|caught|throw|rejects")
_NOTHING = re.compile(r"""None|null|nil|b?(''|"")|``|\[]|\{}|\(\)|set\(\)""")
_MOST_TOLD = 3


def doubt_of(files: Iterable[tuple[str, Assertions, Assertions]]) -> str:
    """For each file, its assertions before the update and after it."""
    doubts = list(dict.fromkeys(doubt for each in files for doubt in _doubts(*each)))
    more = f" The like goes for {len(doubts) - _MOST_TOLD} more." * (len(doubts) > _MOST_TOLD)
    advice = " A test that is to check the same as before needs another input." * bool(doubts)
    return " ".join(doubts[:_MOST_TOLD]) + more + advice


def _doubts(file: str, before: Assertions, after: Assertions) -> Iterator[str]:
    were = by_owner(before, file)
    for owner, new in by_owner(after, file).items():
        old, name = were[owner], owner or file
        for turn in turns(before, old, after, new):
            if turn.expected:
                yield f"{name} now expects `{turn.expected}`."
            else:
                yield f"{name} no longer expects an error."
        if len(old) == len(new):
            yield from (f"{name} {doubt}" for doubt in _in_values(before, old, after, new))


def _in_values(
    before: Assertions, old: Sequence[Site], after: Assertions, new: Sequence[Site]
) -> Iterator[str]:
    for was, now in zip(old, new, strict=True):
        if was.form == "not in" != now.form:
            yield f"now expects {now.expected.text[:60]}, which it used to rule out."
        elif was.expected.text != now.expected.text and _is_input(before, was):
            yield f"no longer expects to get `{was.expected.text}` back as it went in."
        were, are = _values(before, was), _values(after, now)
        pairs = zip(were, are, strict=True) if len(were) == len(are) else ()
        if any(_is_refusal(now, one, other) for one, other in pairs if one != other):
            yield "now expects a failure where it expected success."
    were, are = (
        [value for site in sites for value in _values(own, site)]
        for own, sites in ((before, old), (after, new))
    )
    if are and all(map(_NOTHING.fullmatch, are)) and not all(map(_NOTHING.fullmatch, were)):
        yield "now expects only an empty result."


def _values(assertions: Assertions, site: Site) -> list[str]:
    origins = Origins(assertions).of(site.expected) if site.expected else []
    return [origin.code.text for origin in origins]


def _is_input(assertions: Assertions, site: Site) -> bool:
    origins = Origins(assertions)
    return any(map(origins.input_among, origins.of(site.expected)))


def _is_refusal(site: Site, old: str, new: str) -> bool:
    if old == "0" and _EXIT.search(site.actual.text):
        return True
    if "status" in site.actual.text.lower() and _SUCCESS.search(old) and _REFUSAL.search(new):
        return True
    is_failing = _CATCHING.search(site.form) or _COMPLAINT.search(site.actual.text + old)
    return not is_failing and re.search(r"(?i)error\b|exception\b|usage:", new) is not None
