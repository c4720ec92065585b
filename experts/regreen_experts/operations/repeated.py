"""Edits that fit no named operation, carried to the places that look like the edited one."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.languages.shared.operations.codebase import field_of
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.lists import span_of
from regreen_experts.languages.shared.operations.uses import uses_of
from regreen_experts.languages.shared.words import brief
from regreen_experts.operations.free_names import NAME, free_names
from regreen_experts.operations.templates import Template, anchor_of, edits_between
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import FUNCTIONS, around
from regreen_experts.symbols.versions import ancestors

_MOST_TEMPLATES, _MOST_MENTIONS = 30, 300
_MOST_SITES = 8
"""Code at more places than this is an idiom, and to edit one says nothing of the rest."""


def repeated_edits(difference: Difference) -> Iterator[Operation]:
    renamed = {(pair.old.name, pair.new.name) for pair in difference.pairs}
    templates: dict[tuple[str, str], tuple[str, Template]] = {}
    for file, own in difference.files.items():
        for old, new in edits_between(difference.old.root(own.old_file), difference.new.root(file)):
            anchor = anchor_of(old)
            if anchor and _is_worth_repeating(old, new, renamed):
                templates.setdefault(
                    (text_of(old), text_of(new)), (file, Template(old, new, anchor))
                )
    seen: set[tuple[Edit, ...]] = set()
    # Two pieces of code that changed places are no edit of either.
    edited = [own for (old, new), own in templates.items() if (new, old) not in templates]
    for file, template in edited[:_MOST_TEMPLATES]:
        leftovers = [
            each for each in _leftovers(difference, file, template) if each.edits not in seen
        ]
        seen.update(each.edits for each in leftovers)
        was, now = (brief(text_of(own)) for own in (template.old, template.new))
        yield Operation(
            f"changed {was} to {now} in {file}",
            "still have the old form",
            (text_of(template.anchor),),
            tuple(leftovers),
            f"Repeat the edit from {was} to {now}",
            is_breaking=False,
        )


def _is_worth_repeating(old: Node, new: Node, renamed: set[tuple[str, str]]) -> bool:
    """Not a rename. Nor a negation, a swap or a new operator, which a second one may cancel."""
    was, now = (Counter(re.findall(r"\w+|\[|\.|\(", text_of(own))) for own in (old, new))
    gone, fresh = was - now, now - was
    is_rename = len(gone) == len(fresh) == 1 and (*gone, *fresh) in renamed
    is_annotation = around(old, ("type", "type_annotation")) is not None
    return not (is_rename or is_annotation) and bool((gone + fresh).keys() - {"not"})


def _leftovers(difference: Difference, home: str, template: Template) -> Iterator[Leftover]:
    code, name = difference.new, text_of(template.anchor)
    old_file = difference.files[home].old_file
    is_bare = difference.old.is_bare(template.anchor)
    is_local = is_bare and difference.old.is_local(old_file, name, template.anchor)
    related = set() if is_local else _related(difference, home, template)
    function = around(template.new, FUNCTIONS)
    mentions = [
        (f, n)
        for f in ([home] if is_local else code.files_with(name))
        for n in code.mentions(f, name)
    ]
    is_variable = is_local and template.old == template.anchor
    # To rename a variable to one that was there before would make the two mean the same again.
    was = around(template.old, FUNCTIONS) or template.old
    is_renamed = is_variable and text_of(template.new) not in NAME.findall(text_of(was))
    is_renamed &= template.new.type == template.old.type
    sites = []
    for file, mention in mentions[:_MOST_MENTIONS]:
        if is_variable and around(mention, FUNCTIONS) != function:
            continue
        found = template.applied(mention) if code.is_bare(mention) == is_bare else None
        if found is None or difference.is_written(file, found[0]):
            continue
        site, text = found
        is_done = any(own.text == text.encode() for own in (site, *list(ancestors(site))[:3]))
        is_twin = _is_assigned(template.old) and around(site, FUNCTIONS) == function
        if not is_done and (is_renamed or is_twin or not _is_assigned(site)):
            sites.append((file, site, text, (file, mention) in related))
    if len(sites) > _MOST_SITES:
        sites = [
            own for own in sites if own[3] or function == around(own[1], FUNCTIONS) is not None
        ]
    for file, site, text, is_sure in sites:
        needed = free_names(text) - free_names(text_of(site))
        if (edits := code.providing(file, site, needed, home)) is not None:
            yield code.leftover(file, site, [Edit(file, *span_of(site), text), *edits], is_sure)


def _related(difference: Difference, home: str, template: Template) -> set[tuple[str, Node]]:
    """The other uses of a definition that was changed, if the edited place is one of its uses.

    To pass one more argument is a choice that each caller makes for itself.
    """
    code, name = difference.new, text_of(template.anchor)
    old, new = (text_of(own).rstrip(") \r\n") for own in (template.old, template.new))
    if new.startswith(f"{old},") or (old.endswith("(") and new.startswith(old) and "))" not in new):
        return set()
    for pair in difference.pairs:
        if pair.old.name == pair.new.name == name and _whole(pair.old.node) != _whole(
            pair.new.node
        ):
            uses = [use for use in uses_of(code, pair.new) if use.is_sure]
            if any(
                use.file == home and template.new in (use.node, *ancestors(use.node))
                for use in uses
            ):
                return {(use.file, use.node) for use in uses}
    return set()


def _whole(definition: Node) -> bytes | None:
    is_wrapped = definition.parent is not None and "decorated" in definition.parent.type
    return definition.parent.text if is_wrapped and definition.parent else definition.text


def _is_assigned(node: Node) -> bool:
    return field_of(node) in ("left", "name") and "operator" not in (node.parent or node).type
