"""How the causes read the errors of Go's compiler."""

import re

from regreen_experts.languages.shared.causes.rules import CauseRules

_TYPES = {"text": "string", "count": "int", "number": "float64", "flag": "bool"}


def _days_back(text: str, days: int) -> str:
    now = f"time.Now().AddDate(0, 0, {-days})"
    text = text.replace("time.Now()", now).replace("time.Since(", f"{now}.Sub(")
    return re.sub(
        r"\btime\.Until\(", f"(func(t time.Time) time.Duration {{ return t.Sub({now}) }})(", text
    )


CAUSES = CauseRules(
    absences=(
        ("name", r"\.go:\d+:\d+: undefined: (?:\w+\.)?(?P<name>\w+)"),
        (
            "member",
            r"undefined \(type \*?(?:\S+\.)?(?P<owner>\w+) has no field or method (?P<name>\w+)",
        ),
        (
            "member",
            r"unknown field (?P<name>\w+) in struct literal of type (?:\S+\.)?(?P<owner>\w+)",
        ),
        ("argument", r"too many arguments in call to (?:\S+\.)?(?P<owner>\w+)"),
    ),
    parameter=lambda argument: f"{argument.name} {_TYPES.get(argument.kind, '')}".strip(),
    stub=r"(?i)panic: (panic: )?(not (yet )?|un)implemented",
    reads_variable=r"\bos\.(?:Getenv|LookupEnv)\(\"",
    reads_clock=r"\btime\.(Now|Since|Until)\(",
    days_back=_days_back,
)
