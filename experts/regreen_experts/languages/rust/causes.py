"""How the causes read the errors of Rust's compiler."""

import re

from regreen_experts.languages.shared.causes.rules import CauseRules

_TYPES = {"text": ": &str", "count": ": i64", "number": ": f64", "flag": ": bool"}
_NOW = r"\b(?:\w+::)*(SystemTime|Utc|Local)::now\(\)"
_OWNER = r"`(?:&|mut )*(?:\w+::)*(?P<owner>\w+)"


def _days_back(text: str, days: int) -> str:
    return re.sub(_NOW, rf"(\g<0> - std::time::Duration::from_secs({days * 86400}))", text)


CAUSES = CauseRules(
    absences=(
        ("name", r"\[E04(?:25|22|12)\]: cannot find [\w, ]+ `(?P<name>\w+)`"),
        ("name", r"\[E0433\]: .*(?:undeclared|cannot find) type `(?P<name>\w+)`"),
        ("export", r"no `(?P<name>\w+)` in `(?P<owner>[\w:]+)`"),
        ("export", r"unresolved import `(?P<owner>\w+)::(?P<name>\w+)`"),
        ("name", r"no `(?P<name>\w+)` in the root"),
        ("member", r"\[E0599\]: no [\w, ]+ named `(?P<name>\w+)` found for [\w ]+ " + _OWNER),
        ("member", r"\[E0609\]: no field `(?P<name>\w+)` on type " + _OWNER),
        ("member", r"\[E0560\]: struct " + _OWNER + r"` has no field named `(?P<name>\w+)`"),
        ("argument", r"(?s)\[E0061\]: this \w+ takes .*?defined here.*?\bfn (?P<owner>\w+)"),
    ),
    parameter=lambda argument: argument.name + _TYPES.get(argument.kind, ""),
    receiver_parameter="&self",
    stub=r"panic: not (yet )?implemented",
    reads_variable=r"\benv::var(?:_os)?\(\"",
    reads_clock=_NOW,
    days_back=_days_back,
)
