"""The search's edits for Rust.

They are those of `shared.edits.curly` with this `dialect`, the few in `rules`, such as `1..=n` for
`1..n`, and the compiler's own `suggestions`.
"""

from regreen_experts.languages.rust.edits import suggestions
from regreen_experts.languages.rust.edits.dialect import DIALECT
from regreen_experts.languages.rust.edits.rules import RULES
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits

EDITS = CurlyEdits("rust", DIALECT, RULES, (suggestions.mutations,))
