"""Definitions that were renamed, or moved to another file."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.operation import Guess, Leftover, Operation
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.difference import Difference, Pair
from regreen_experts.languages.shared.operations.records import Definition, Use
from regreen_experts.languages.shared.operations.uses import uses_of
from regreen_experts.operations.free_names import free_names

_MOST_NAMESAKES = 8


def renames(difference: Difference) -> Iterator[Operation]:
    code = difference.new
    for pair in difference.pairs:
        old, new = pair.old, pair.new
        home = code.home_of(old.file, difference.moves)
        if old.owner:
            is_moved = old.owner != new.owner and _still_has_class(code, old, home)
        else:
            is_moved = not code.shares_names(home, new.file)
        if is_moved:
            yield from _moved(difference, pair, home)
        elif old.name != new.name and code.callers_name(new) is None:
            yield from _renamed(code, pair)


def unrenamed_definitions(difference: Difference) -> Iterator[Operation]:
    """The user has converted uses, and the definition itself was left behind."""
    code = difference.new
    for (old, new), count in difference.swapped.items():
        if not (old.isidentifier() and new.isidentifier()) or (count == 1 and is_typo(old, new)):
            continue
        # The language's own names need no definition.
        if not free_names(new) and not any(each.owner for each in code.named(old)):
            continue
        targets = [d for d in code.named(old) if not d.is_weak and code.index.is_source(d.file)]
        for target in targets if len(targets) <= _MOST_NAMESAKES else ():
            converted = [
                use
                for use in uses_of(code, replace(target, name=new))
                if difference.is_written(use.file, use.node) and use.is_sure
                if len(targets) == 1 or _is_traced(code, use)
            ]
            if converted and not difference.is_written(target.file, target.name_node):
                yield from _unrenamed(code, target, new, converted)


def _is_traced(code: Codebase, use: Use) -> bool:
    receiver = code.receiver(use.node)
    return receiver is None or code.holder(use.file, receiver) is not None


def _unrenamed(
    code: Codebase, target: Definition, new: str, converted: Sequence[Use]
) -> Iterator[Operation]:
    old, owner = target.name, code.owner_of(target)
    own = Use(target.file, target.name_node, target.name_node.start_byte, "override")
    alone = code.leftover(own.file, own.node, [code.renamed(own, old, new, bool(target.owner))])
    rest = [_leftover(code, use, old, replace(target, name=new)) for use in uses_of(code, target)]
    rest = [each for each in rest if each.edits and each.edits != alone.edits]
    if owner:
        taken = [each for base in code.lineage(owner) for each in code.members(base, new)]
        if any(not each.is_weak for each in taken):
            return
    elif code.has_name(target.file, new, code.root(target.file)):
        return
    summary = f"Rename `{target.title}` to `{new}`"
    edits = (
        *alone.edits,
        *(e for each in rest if each.is_sure and not each.is_test for e in each.edits),
    )
    # One new call among old ones may ask for another function, which is not written yet.
    is_shown = len(converted) > 1 or all(each.is_test for each in rest)
    yield Operation(
        f"changed uses of `{old}` to `{new}`, but {target.file} still defines it as `{old}`",
        "",
        (new,),
        (replace(alone, edits=()), *(code.leftover(use.file, use.node) for use in converted)),
        guesses=tuple(
            Guess(summary, each, is_shown) for each in dict.fromkeys((edits, alone.edits))
        ),
    )


def _renamed(code: Codebase, pair: Pair) -> Iterator[Operation]:
    old, new = pair.old, pair.new
    owner = code.owner_of(new)
    inherited = (
        [d for base in code.lineage(owner)[1:] for d in code.members(base, old.name)]
        if owner
        else []
    )
    if not new.owner and code.has_name(new.file, old.name, code.root(new.file)):
        return
    kept = code.members(owner, old.name) if owner else []
    if any(not each.is_weak and code.slot(each) == code.slot(old) for each in kept):
        return
    # If only an override was renamed, the old name still works, and means the base's member.
    inherited = [each for each in inherited if not each.is_weak]
    target = replace(inherited[-1], name=new.name) if inherited else new
    is_sure = pair.is_sure and not inherited
    leftovers = [_leftover(code, use, old.name, new) for use in uses_of(code, target, old.name)]
    verb = "renamed `{}` to `{}`" if pair.is_sure else "replaced `{}` with `{}`"
    yield Operation(
        verb.format(replace(new, name=old.name).title, new.name),
        "still use the old name",
        (old.name, *[new.name] * bool(new.owner)),
        tuple(replace(each, is_sure=each.is_sure and is_sure) for each in leftovers),
        f"Rename `{old.name}` to `{new.name}`",
        types=(new.owner,) if new.owner else (),
        is_breaking=not inherited,
    )


def _leftover(code: Codebase, use: Use, old: str, new: Definition) -> Leftover:
    is_hidden = use.role == "bare" and code.is_local(use.file, new.name, use.node)
    edits = [] if is_hidden else [code.renamed(use, old, new.name, bool(new.owner))]
    leftover = code.leftover(use.file, use.node, edits, use.is_sure)
    line = code.data(use.file).count(b"\n", 0, use.start) + 1
    return replace(leftover, line=line, is_test=leftover.is_test or use.role == "example")


def _still_has_class(code: Codebase, member: Definition, home: str) -> bool:
    return any(d.name == member.owner and d.kind == "class" for d in code.definitions(home))


def _moved(difference: Difference, pair: Pair, home: str) -> Iterator[Operation]:
    code, old, new = difference.new, pair.old, pair.new
    exists = code.index.sources.exists(home)
    if exists and not old.owner and code.has_name(home, old.name, code.root(home)):
        return
    # A deleted file's importers can only be followed while it is there.
    finder = code if exists else difference.with_deleted
    uses = uses_of(finder, replace(old, file=home))
    leftovers = [
        replace(each, is_sure=each.is_sure and pair.is_sure)
        for file, own in groupby(uses, lambda use: use.file)
        if code.index.sources.exists(file)
        for each in finder.redirected(file, list(own), replace(old, file=home), new)
    ]
    was, now = (old.owner, new.owner) if old.owner else map(code.module_title, (home, new.file))
    renamed = f" as `{new.name}`" if old.name != new.name else ""
    yield Operation(
        f"moved `{old.name}` from `{was}` to `{now}`{renamed}",
        "still use the old place",
        (old.name, *[was] * (not exists)),
        tuple(leftovers),
        f"Take `{new.name}` from `{now}`",
    )
