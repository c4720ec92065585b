"""What a traced run of Python's tests tells, beyond the lines that each test ran.

`ImportTime` ties the statements that ran at import to the tests that read their names, so a wrong
`RATES = {...}` can be a suspect.
"""

from regreen_experts.languages.python.tracing.import_time import ImportTime
from regreen_experts.languages.python.tracing.statements import cut_short, new_statements
from regreen_experts.languages.shared.tracing import Tracing

TRACING = Tracing(ImportTime, new_statements, cut_short)
