"""One small table for each language."""

from regreen_experts.languages.shared.edits.dialects.dialect import Dialect, siblings_of
from regreen_experts.languages.shared.edits.dialects.go import GO
from regreen_experts.languages.shared.edits.dialects.java import JAVA
from regreen_experts.languages.shared.edits.dialects.javascript import JAVASCRIPT
from regreen_experts.languages.shared.edits.dialects.rust import RUST

DIALECTS = {"javascript": JAVASCRIPT, "go": GO, "rust": RUST, "java": JAVA}

__all__ = ["DIALECTS", "Dialect", "siblings_of"]
