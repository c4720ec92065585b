"""Edits that answer what a compiler, or JavaScript's runtime, complains of."""

from collections.abc import Iterator

from regreen_experts.languages.shared.edits.errors import mismatches, suggestions, syntax, unknown
from regreen_experts.languages.shared.edits.module import Module
from regreen_experts.languages.shared.mutation import Mutation


def mutations(module: Module, line: int, message: str) -> Iterator[Mutation]:
    is_source = module.project.index.is_source
    for answers in (suggestions, unknown, mismatches, syntax):
        for mutation in answers.mutations(module, line, message):
            rows = (module.data.count(b"\n", 0, edit.start) + 1 for edit in mutation.edits)
            is_allowed = all(is_source(module.file, row) for row in rows)
            if is_allowed and (module.outline.has_errors or module.parses_with([*mutation.edits])):
                yield mutation
