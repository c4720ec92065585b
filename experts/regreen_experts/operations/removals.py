"""Definitions that were removed while the source still uses them."""

from collections.abc import Iterator

from msgspec.structs import replace

from regreen_experts.evidence.operation import Guess, Operation
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.records import Definition, Use
from regreen_experts.languages.shared.operations.successors import refitted
from regreen_experts.languages.shared.operations.uses import uses_of
from regreen_experts.languages.shared.words import likeness

_MOST_SUCCESSORS = 4


def removals(difference: Difference) -> Iterator[Operation]:
    for old in {(each.file, each.title): each for each in difference.removed}.values():
        home = difference.new.home_of(old.file, difference.moves)
        code = (
            difference.new if difference.new.index.sources.exists(home) else difference.with_deleted
        )
        target = replace(old, file=home)
        if owner := code.owner_of(target):
            if any(
                code.members(base, old.name) for base in code.lineage(owner)
            ) or code.inherits_more(owner):
                continue
        elif old.owner or code.has_name(home, old.name, code.root(home)):
            continue
        uses = [use for use in uses_of(code, target) if use.role != "override"]
        # What an interface no longer lists may still be there at run time.
        if old.owner and any(each.owner for each in code.named(old.name)):
            uses = [replace(use, is_sure=False) for use in uses]
        if not any(code.index.is_source(use.file) and use.role != "example" for use in uses):
            continue
        busy = {use.file for use in uses if use.role in ("bare", "member")}
        leftovers = [
            code.leftover(
                use.file, use.node, () if use.file in busy else code.unlisted(use), use.is_sure
            )
            for use in uses
        ]
        own = [use for use in uses if code.index.is_source(use.file)]
        own = [use for use in own if use.is_sure] or own
        yield Operation(
            f"removed `{old.title}` from {old.file}",
            "still use it",
            (old.name, *[code.module_title(home)] * (home in difference.deleted)),
            tuple(leftovers),
            f"Drop the import of `{old.name}`",
            tuple(_guesses(difference, old, own)) if code is difference.new else (),
        )


def _guesses(difference: Difference, old: Definition, uses: list[Use]) -> Iterator[Guess]:
    code = difference.new
    swapped = [new for was, new in difference.swapped if was == old.name and new.isidentifier()]
    added = [each.name for each in difference.added if each.owner == old.owner]
    added.sort(key=lambda name: -likeness(name, old.name))
    used = [use for use in uses if use.role in ("bare", "member")]
    for name in list(dict.fromkeys(swapped + added))[:_MOST_SUCCESSORS] if used else ():
        edits = [code.renamed(use, old.name, name, bool(old.owner)) for use in uses]
        fitted = [edit for use in used for edit in refitted(code, use.file, use.node, name)]
        summary = f"Use `{name}` in place of `{old.name}`"
        yield Guess(summary, (*edits, *fitted), name in swapped and not fitted)
    if used and not any(difference.is_written(use.file, use.node) for use in used):
        unlisted = [edit for use in uses for edit in code.unlisted(use)]
        for dropped, is_dead in code.without_uses(used):
            yield Guess(f"Remove the last uses of `{old.name}`", (*dropped, *unlisted), is_dead)
