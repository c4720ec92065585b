"""The slips that belong to one language, by its table of rewrites."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Idea
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite


def mutations(site: CurlySite) -> Iterator[Idea]:
    types = (*grammar.VALUES, *grammar.CASTS, "regex", "string")
    for code in (code for code in site.nodes(*types) if len(code.text) < 400):
        for rule, pattern, template in site.dialect.rewrites:
            found = re.fullmatch(pattern, code.text, re.S)
            if found and code.role != "function" and not grammar.is_target(code):
                mutation = site.replace(rule, code, found.expand(site.module.quoted(template)))
                if site.module.parses_with(mutation.edits):
                    yield mutation
