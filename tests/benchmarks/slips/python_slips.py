"""One-line slips in real Python functions, of the kinds that people make in new code."""

import re

from regreen_experts.core.sources import split_lines
from tests.benchmarks.slips.examples import parsed, trimmed
from tests.benchmarks.slips.slips import PATTERNS, blanked
from tests.benchmarks.slips.small_fixes import changed_function, parts

_TURNED = {"and": "or", "or": "and", "True": "False", "False": "True", "min": "max", "max": "min"}
_TURNED |= {"any": "all", "all": "any", "break": "continue", "continue": "break"}
KINDS = {kind: PATTERNS[kind] for kind in ("boundary", "equality", "arithmetic", "constant")} | {
    "arguments": PATTERNS["arguments"],
    "opposite": (rf"\b({'|'.join(_TURNED)})\b", lambda m: _TURNED[m[0]]),
    "negation": (r"\bnot ", lambda m: ""),
    "off by one": (r" [-+] 1\b(?!\.)", lambda m: ""),
    "one more": (r"(?<=\w\[)[a-z]\w*(?=\])|\blen\(\w+\)", lambda m: f"{m[0]} + 1"),
    "variable": (r"(?<=[ (\[])[a-z]\w*(?=[),\]\n]| [^=])", None),
    "lost return": (r"(?m)^ +return \w+\n\Z|\breturn (?=[\w.]+\(.*\n\Z)", lambda m: ""),
    "lost statement": (r"(?m)^ +[\w.]+(\.(add|append)\(\w+\)| [-+]= 1)\n", lambda m: ""),
    "lost call": (r"\.(strip|lower|upper|copy)\(\)", lambda m: ""),
}


def slipped(mined, kind, chooser):
    """A file with a slip in a mined function, and the change that undoes it; or None."""
    pattern, slip = KINDS[kind]
    if not re.search(pattern, mined.before + "\n"):
        return None
    text, line = trimmed(mined.text, mined.line), mined.line
    rows = split_lines(text)
    node = next(node for node, _ in parts(parsed(text), rows) if node.lineno == line)
    first, last = node.body[0].lineno - 1, node.end_lineno
    body = "".join(rows[first:last])
    hidden = r"""#.*|(?s:\"\"\".*?\"\"\")|".*?"|'.*?'|(?m:^ *(raise|assert) .*)"""
    code = re.sub(hidden, blanked, body)
    names = [argument.arg for argument in node.args.args if argument.arg not in ("self", "cls")]
    places = [place for place in re.finditer(pattern, code) if slip or place[0] in names]
    if not places:
        return None
    place = chooser.choice(places)
    known = sorted({*names, *re.findall(r"(?m)^ +(\w+) = ", code[: place.start()])})
    new = slip(place) if slip else chooser.choice(known)
    wrong = "".join([*rows[:first], body[: place.start()], new, body[place.end() :], *rows[last:]])
    change = changed_function(wrong, text)
    return change and (wrong, *change)
