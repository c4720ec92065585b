"""Updates that need another form of assertion: a truth value that turned, or `is` for `==`."""

import re
from collections.abc import Sequence

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.comparison import Comparison
from regreen_experts.languages.python.expectations.sites import called_name, operator_of
from regreen_experts.languages.shared.expectations.collections import spelled
from regreen_experts.languages.shared.expectations.interface import Assertions, Declined, Site

_VAGUE = re.compile(
    r"\(*(any|all|hasattr|isinstance|issubclass|callable|re\.\w+)\(|.* (in|[<>]=?) "
)
"""The opposite of these holds for nearly anything."""


def reformed(own: Assertions, site: Site, comparison: Comparison) -> Sequence[Edit] | None:
    code, value, name = site.code, comparison.actual, called_name(site.code)
    is_method = name.startswith("assert")
    if site.form == "not in":
        return [own.replaced(next(c for c in code.children if c.role == "operators"), "in")]
    if site.relation == "equal" and value.text == "None" and ".get(" in site.actual.text:
        raise Declined("what it looks up is no longer there")
    if site.relation == "equal" and site.expected:
        is_identity = operator_of(code) == "is" or name == "assertIs"
        is_constant = value.kind == "constant"
        is_none = is_constant and value.text == "None" and not is_method
        if not own.is_literal(site.expected) or value.kind == "name":
            return None
        if is_constant if is_identity else not is_none:
            return None
        if is_none and code.first is site.expected:
            return [own.replaced(code, f"{site.actual.text} is None")]
        if is_method:
            how = own.replaced(code["function"].last, "assertEqual")
        else:
            operator = next(child for child in code.children if child.role == "operators")
            how = own.replaced(operator, "==" if is_identity else "is")
        return [how, own.replaced(site.expected, spelled(own, value, site.expected))]
    if site.relation not in ("truth", "equal"):
        return None
    is_flag = value.kind == "constant" and value.text != "None" and site.relation == "truth"
    was_true = name == "assertTrue" or (code is site.actual and not is_method)
    if _VAGUE.match(site.actual.text) or (was_true and not is_flag) or value.kind == "other":
        raise Declined(f"the opposite of `{site.actual.text[:60]}` would check less")
    if is_flag and is_method:
        return [own.replaced(code["function"].last, "assertFalse" if was_true else "assertTrue")]
    if is_flag:
        return [own.replaced(code, f"not {code.text}" if was_true else site.actual.text)]
    new = spelled(own, value, site.actual)
    if not is_method:
        return [own.replaced(code, f"{site.actual.text} == {new}")]
    how = own.replaced(code["function"].last, "assertEqual")
    return [how, own.replaced(site.actual, f"{site.actual.text}, {new}")]
