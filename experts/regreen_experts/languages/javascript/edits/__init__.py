"""The search's edits for JavaScript, TypeScript and Vue.

They are those of `shared.edits.curly` with this `dialect`, and the few in `rules`: for example
`n ?? 10` for `n || 10`, or `await load()` for `load()`.
"""

from regreen_experts.languages.javascript.edits.dialect import DIALECT
from regreen_experts.languages.javascript.edits.rules import RULES
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits

EDITS = CurlyEdits("javascript", DIALECT, RULES)
