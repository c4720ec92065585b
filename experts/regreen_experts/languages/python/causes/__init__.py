"""How the causes read Python's errors.

`clock` sets the clock of a test process back, `removals` and `additions` list what the standard
library lost and gained, and `renaming` puts a successor in the place of a library's old name.
"""

import sys

from regreen_experts.languages.python.causes.additions import ADDITIONS
from regreen_experts.languages.python.causes.clock import READS_CLOCK, days_back
from regreen_experts.languages.python.causes.imports import import_of, module_files, new_module
from regreen_experts.languages.python.causes.removals import REMOVALS
from regreen_experts.languages.python.causes.renaming import renamed
from regreen_experts.languages.shared.causes.rules import CauseRules, Libraries

_CALLED = r"^TypeError: (?:[\w.]*<locals>\.)?(?P<owner>[\w.]+)\(\)"

CAUSES = CauseRules(
    absences=(
        ("module", r"^\w+Error: No module named '(?P<name>[\w.]+)'"),
        ("export", r"^ImportError: cannot import name '(?P<name>\w+)' from '(?P<owner>[\w.]+)'"),
        (
            "export",
            r"^AttributeError: (?:'module' object at |<?module ')(?P<owner>[\w.]+)(?:'.*?)?"
            r" (?:has no|does not have the) attribute '(?P<name>\w+)'",
        ),
        (
            "member",
            r"^AttributeError: (?:type object '|<class '|['\"])(?:[\w<>]+\.)*(?P<owner>\w+)['\"]>?"
            r" (?:object )?(?:has no|does not have the) (?:attribute|field) ['\"](?P<name>\w+)",
        ),
        ("name", r"^AttributeError: (?P<name>\w+)$"),
        ("name", r"^NameError: name '(?P<name>\w+)' is not defined"),
        ("keyword", _CALLED + r" got an unexpected keyword argument '(?P<name>\w+)'"),
        ("argument", _CALLED + r" takes (?:no arguments|.* positional arguments? but \d+)"),
        ("key", r"^KeyError: '(?P<name>\w+)'$"),
        ("fixture", r"^FixtureLookupError: \('(?P<name>\w+)', <\w+ (?:for|')"),
    ),
    module_files=module_files,
    new_module=new_module,
    parameter=lambda argument: argument.name + "=..." * argument.is_optional,
    rest_parameter=r"\*\*",
    receiver_parameter="self",
    import_of=import_of,
    stub=r"NotImplementedError: ",
    misuses=r'(?s)Failed: (Fixture "\w+" called directly|ScopeMismatch|In .*uses no argument'
    r"|.*in \"parametrize\" the number of names)|UnboundLocalError: ",
    acts_at_import=r"(?m)^(?!pytest\.|unittest\.|__all__)\w+"
    r"(\.\w+|\[[^\]\n]*\])+(\(| *[-+|]?=(?!=))|^os\.chdir",
    reads_variable=r"\b(?:environ(?:\.get)?|getenv|env(?:\.\w+)?|config)\s*[(\[]\s*['\"]",
    reads_clock=READS_CLOCK,
    days_back=days_back,
    libraries=Libraries(sys.stdlib_module_names, renamed, REMOVALS, ADDITIONS),
)
