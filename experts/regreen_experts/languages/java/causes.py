"""How the causes read the errors of Java's compiler."""

import re

from regreen_experts.languages.shared.causes.rules import CauseRules

_TYPES = {"text": "String ", "count": "int ", "number": "double ", "flag": "boolean "}
_NOW = r"\b(Local|Zoned|Offset)Date(Time)?\.now\((Zone\w+\.\w+(\([^()]*\))?)?\)"
_SYMBOL = r"cannot find symbol\s+symbol:\s+(?:static|method|variable|class) (?P<name>\w+)"


def _days_back(text: str, days: int) -> str:
    text = re.sub(_NOW, rf"\g<0>.minusDays({days})", text)
    text = text.replace("Instant.now()", f"Instant.now().minusSeconds({days * 86400}L)")
    text = text.replace("new Date()", "new Date(System.currentTimeMillis())")
    return re.sub(r"System\.currentTimeMillis\(\)", rf"(\g<0> - {days * 86_400_000}L)", text)


CAUSES = CauseRules(
    absences=(
        ("member", _SYMBOL + r".*\s+location: variable \w+ of type (?:\w+\.)*(?P<owner>\w+)"),
        ("name", _SYMBOL + r"\b(?!.*\s+location: variable)"),
        ("argument", r"(?:method|constructor) (?P<owner>\w+) in \w+ \S+ cannot be applied"),
    ),
    parameter=lambda argument: _TYPES.get(argument.kind, "") + argument.name,
    stub=r"(?i)UnsupportedOperationException: (not (yet )?|un)implemented",
    reads_variable=r"\bSystem\.getenv\(\"",
    reads_clock=rf"{_NOW}|Instant\.now\(\)|new Date\(\)|System\.currentTimeMillis\(\)",
    days_back=_days_back,
)
