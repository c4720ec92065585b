"""How two snapshots differ: in their files, lines, tokens and definitions."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.core.patch import Change
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.records import Definition
from regreen_experts.symbols import family_of, text_of

_MOST_TOKENS = 1500
"""In one hunk. Beyond that it was written anew, and aligning its tokens is slow."""
_SAME_FILE, _SAME_CODE, _SURELY_SAME = 0.5, 0.4, 0.75


class Pair(Struct, frozen=True):
    old: Definition
    new: Definition
    is_sure: bool = True
    """False if the new one may only stand in the old one's place."""


class ChangedFile:
    def __init__(self, old: Codebase, new: Codebase, old_file: str, file: str) -> None:
        self.old_file, self.file = old_file, file
        self.written: set[int] = set()
        """The lines of today's text that the change wrote, counted from 0 like a node's rows."""
        self.removed: set[int] = set()
        self.swaps: list[tuple[Node, Node]] = []
        """Each token that took the place of one other token, after that one."""
        shift = 0
        for hunk in Change(file, old.index.read(old_file), new.index.read(file)).hunks():
            was = range(hunk.start, hunk.end)
            now = range(hunk.start + shift, hunk.start + shift + len(hunk.lines))
            shift += len(now) - len(was)
            self.removed.update(was)
            self.written.update(now)
            if was and now:
                self.swaps += _swaps(_tokens(old.root(old_file), was), _tokens(new.root(file), now))


class Difference:
    def __init__(self, old: Codebase, new: Codebase, files: Sequence[str]) -> None:
        self.old, self.new = old, new
        had, has = old.index.sources.exists, new.index.sources.exists
        gone = [file for file in files if had(file) and not has(file)]
        added = [file for file in files if has(file) and not had(file)]
        self.moves = _moves(old, new, gone, added)
        """The new place of each file that was moved."""
        self.deleted = [file for file in gone if file not in self.moves]
        origins = {now: was for was, now in self.moves.items()}
        self.files = {
            file: ChangedFile(old, new, origins.get(file, file), file)
            for file in files
            if has(file) and new.index.is_written(file)
        }

    def is_written(self, file: str, node: Node) -> bool:
        """Whether the change wrote a line of it."""
        rows = range(node.start_point[0], node.end_point[0] + 1)
        return file in self.files and not self.files[file].written.isdisjoint(rows)

    @cached_property
    def with_deleted(self) -> Codebase:
        """Today's code, and an empty file for each that was deleted or moved."""
        sources = self.new.index.sources.with_buffers(
            dict.fromkeys([*self.deleted, *self.moves], "")
        )
        index = self.new.index.over(sources).only(family_of(self._old_files[0]))
        return type(self.new)(index)

    @cached_property
    def swapped(self) -> Counter[tuple[str, str]]:
        """How often each token was put in place of another."""
        swaps = (swap for own in self.files.values() for swap in own.swaps)
        return Counter((text_of(old), text_of(new)) for old, new in swaps)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each old definition in a changed file with what became of it, if it still exists."""
        olds = [each for file in self._old_files for each in self.old.definitions(file)]
        news = [each for file in self.files for each in self.new.definitions(file)]
        olds, news = ([each for each in own if not each.is_weak] for own in (olds, news))
        pairs: list[Pair] = []
        # A member is told by its class, so the classes come first.
        for is_class in (True, False):
            was = [each for each in olds if (each.kind == "class") == is_class]
            now = [each for each in news if (each.kind == "class") == is_class]
            owners = {(p.old.file, p.old.name): p.new for p in pairs}
            pairs += self._paired(was, now, owners)
        return pairs

    @cached_property
    def removed(self) -> list[Definition]:
        """The old definitions of which nothing is left under any name."""
        paired = {(p.old.file, p.old.title) for p in self.pairs}
        olds = (each for file in self._old_files for each in self.old.definitions(file))
        return [d for d in olds if not d.is_weak and (d.file, d.title) not in paired]

    @cached_property
    def added(self) -> list[Definition]:
        paired = {(p.new.file, p.new.title) for p in self.pairs}
        news = (each for file in self.files for each in self.new.definitions(file))
        return [d for d in news if not d.is_weak and (d.file, d.title) not in paired]

    @property
    def _old_files(self) -> list[str]:
        return [*(own.old_file for own in self.files.values()), *self.deleted]

    def _paired(
        self,
        olds: list[Definition],
        news: list[Definition],
        owners: dict[tuple[str, str], Definition],
    ) -> Iterator[Pair]:
        def home(old: Definition) -> tuple[str, str]:
            owner = owners.get((old.file, old.owner))
            return (
                (owner.file, owner.name)
                if owner
                else (self.moves.get(old.file, old.file), old.owner)
            )

        slot = self.new.slot
        namesakes: dict[tuple[str, str, str], list[Definition]] = {}
        for each in news:
            namesakes.setdefault((each.file, each.owner, slot(each)), []).append(each)
        gone, kept = [], set()
        for old in olds:
            if same := namesakes.get(key := (*home(old), slot(old))):
                kept.add(key)
                alike = max(same, key=lambda new: likeness_of(old, new)) if same[1:] else same[0]
                yield Pair(old, alike)
            else:
                gone.append(old)
        fresh = [each for each in news if (each.file, each.owner, slot(each)) not in kept]
        scored = [
            (self._score(old, new, home(old) == (new.file, new.owner)), old, new)
            for old in gone
            for new in fresh
        ]
        taken: set[tuple[str, str, str]] = set()
        for score, old, new in sorted(scored, key=lambda own: -own[0]):
            keys = {("old", old.file, old.title), ("new", new.file, new.title)}
            if score >= _SAME_CODE and taken.isdisjoint(keys):
                taken |= keys
                yield Pair(old, new, score >= _SURELY_SAME)

    def _score(self, old: Definition, new: Definition, is_at_home: bool) -> float:
        """How likely it is that the new definition is the old one."""
        is_function = old.kind == "function"
        if is_function != (new.kind == "function") or bool(old.owner) != bool(new.owner):
            return 0.0
        if old.name == new.name:
            is_moved = not old.owner or self.new.has_bare_members
            is_near = self.new.shares_names(old.file, new.file) and old.owner == new.owner
            return 0.8 + likeness_of(old, new) if is_moved or is_near else 0.0
        if old.owner and not is_at_home:
            return 0.0
        swaps = self.files[new.file].swaps
        in_place = (old.name_node, new.name_node) in swaps
        converted = self.swapped[old.name, new.name] > in_place
        likeness = likeness_of(old, new)
        if old.kind in ("constant", "field"):
            # Any two of them may have the same value.
            likeness *= 0.6 if in_place or converted or _size(old) < 12 else 1.0
            if not (in_place or converted) and _size(old) < 12:
                return 0.0
        return likeness * (1.0 if is_at_home else 0.8) + 0.2 * in_place + 0.4 * converted


def _words(definition: Definition) -> list[str]:
    words = re.findall(r"\w+|[^\w\s(),.:;{}]", text_of(definition.node))
    return ["" if word == definition.name else word for word in words]


def _size(definition: Definition) -> int:
    return len(_words(definition))


def likeness_of(old: Definition, new: Definition) -> float:
    """Of their code, from 0 to 1."""
    return _overlap(_words(old), _words(new))


def _overlap(one: list[str], other: list[str]) -> float:
    """The share of words, and of pairs of neighbours, that both have."""
    a, b = (Counter([*own, *pairwise(own)]) for own in (one, other))
    return 2 * (a & b).total() / (a.total() + b.total()) if a or b else 1.0


def _moves(old: Codebase, new: Codebase, gone: list[str], added: list[str]) -> dict[str, str]:
    was = {file: re.findall(r"\w+", old.index.read(file)) for file in gone}
    now = {file: re.findall(r"\w+", new.index.read(file)) for file in added} if gone else {}
    stem = posixpath.basename
    scored = [
        (_overlap(was[a], now[b]) + 0.3 * (stem(a) == stem(b)), a, b)
        for a in gone
        for b in added
        if was[a] and now[b] and (stem(a) == stem(b) or len(gone) * len(added) < 2500)
    ]
    moves: dict[str, str] = {}
    for score, a, b in sorted(scored, reverse=True):
        if score >= _SAME_FILE and a not in moves and b not in moves.values():
            moves[a] = b
    # An empty file goes with the others of its folder.
    for a in (file for file in gone if file not in moves):
        folder = posixpath.dirname(a) + "/"
        for one, other in list(moves.items()):
            rest = one.removeprefix(folder)
            b = other.removesuffix(rest) + stem(a)
            if rest != one and other.endswith(rest) and b in added and b not in moves.values():
                moves[a] = b
                break
    return moves


def _tokens(root: Node, rows: range) -> list[Node]:
    found, stack = [], [root]
    while stack:
        node = stack.pop()
        if node.end_point[0] < rows.start or node.start_point[0] >= rows.stop or node.is_extra:
            continue
        if node.child_count:
            stack += reversed(node.children)
        else:
            found.append(node)
    return found


def _swaps(old: list[Node], new: list[Node]) -> Iterator[tuple[Node, Node]]:
    if max(len(old), len(new)) > _MOST_TOKENS:
        return
    matcher = SequenceMatcher(None, [n.text for n in old], [n.text for n in new], False)
    for tag, low, high, first, end in matcher.get_opcodes():
        if tag == "replace" and high - low == end - first:
            pairs = zip(old[low:high], new[first:end], strict=True)
            yield from ((a, b) for a, b in pairs if a.type == b.type and a.is_named)
