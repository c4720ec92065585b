"""Code that a failing test uses and nobody has written yet."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.languages.shared.causes.rules import (
    Absence,
    absences,
    cause_rules,
    said_by,
)
from regreen_experts.symbols import Import, Reference, Symbol, SymbolIndex, family_of, is_test_code
from regreen_experts.symbols.name_rules import name_rules, neighbours
from regreen_experts.symbols.resolution import symbol_named_at

_BASE = re.compile(r"\bclass \w+(?:\(| extends )(?:\w+\.)*(\w+)")
_LONGEST_STUB = 6
"""In lines of code."""


class Missing(Struct, frozen=True):
    file: str
    name: str
    """Qualified, as in `Class.method`. Empty if the whole file is missing."""
    test_file: str
    """The file that uses it."""
    existing: Symbol | None = None
    """The function or class, if all that it lacks is a parameter or its body."""
    keyword: str = ""
    """The parameter, if the tests name it."""
    is_stub: bool = False

    def __str__(self) -> str:
        return self.described("")

    def described(self, quote: str) -> str:
        whole = f"{quote}{self.name}{quote} in {self.file}" if self.name else self.file
        if self.keyword:
            return f"the parameter {quote}{self.keyword}{quote} of {whole}"
        if self.existing:
            return f"{'the body' if self.is_stub else 'another parameter'} of {whole}"
        return whole


def missing_in(context: Context) -> list[Missing]:
    """What to write for the failures in hand, unless their cause says that it was taken away."""
    found = missing_code(context.index, context.failures)
    cause = context.cause.name if context.cause else "unknown"
    if cause == "missing_code":
        return found
    return [each for each in found if cause in ("bug", "unknown") and not each.existing]


def missing_code(index: SymbolIndex, failures: Sequence[Failure]) -> list[Missing]:
    found = (each for failure in failures for each in _missing(index, failure))
    own = (each for each in found if each and not is_test_code(each.file))
    return list({(each.file, each.name, each.keyword): each for each in own}.values())


def missing_module(failure: Failure) -> str:
    return next((each.name for each in absences(failure) if each.kind == "module"), "")


def is_in_tests(index: SymbolIndex, frame: Frame) -> bool:
    is_document = family_of(frame.file) is None
    return (
        is_document
        or is_test_code(frame.file)
        or index.outline(frame.file).is_test_line(frame.line)
    )


def _missing(index: SymbolIndex, failure: Failure) -> Iterator[Missing | None]:
    frames = failure.frames or (Frame(failure.test.partition("::")[0], 0),)
    # Such a method only reports that the name is absent.
    while frames[1:] and frames[-1].function == "__getattr__":
        frames = frames[:-1]
    # A doctest's example has no function, and may stand in a source file.
    is_example = ">>> " in failure.message and len(frames) == 1
    tested = [frame for frame in frames if is_example or is_in_tests(index, frame)]
    if not tested:
        return
    yield _stub(index, failure, tested[-1])
    for absence in absences(failure):
        # A name that the source itself gets wrong is a bug to repair.
        if tested[-1] == frames[-1] or _is_handed_on(index, absence, frames, tested[-1]):
            yield from _Finder(index, tested[-1]).find(absence)


def _stub(index: SymbolIndex, failure: Failure, test: Frame) -> Missing | None:
    last = failure.frames[-1] if failure.frames else test
    if last == test or not re.match(cause_rules(last.file).stub, said_by(failure)):
        return None
    symbol = index.outline(last.file).at(last.line)
    if symbol is None or symbol.kind != "function":
        return None
    code = re.sub(r'(?s)""".*?"""', "", index.text(symbol))
    is_bare = len(code.splitlines()) <= _LONGEST_STUB and not re.search(r"\b(if|match)\b", code)
    # With a namesake it is likely abstract, and what lacks the method is another class.
    if is_bare and "abstract" not in code and len(index.definitions(symbol.short_name)) == 1:
        return Missing(symbol.file, symbol.name, test.file, symbol, is_stub=True)
    return None


def _is_handed_on(
    index: SymbolIndex, absence: Absence, frames: Sequence[Frame], test: Frame
) -> bool:
    """Whether the test wrote a keyword that the source only passed along."""
    written = re.compile(rf"""\b{absence.name}\s*=|["']{absence.name}["']""")
    callers = (index.outline(f.file).at(f.line) for f in frames[frames.index(test) + 1 :])
    return (
        absence.kind == "keyword"
        and bool(written.search(index.read(test.file)))
        and not any(symbol is None or written.search(index.text(symbol)) for symbol in callers)
    )


class _Finder:
    """Finds where something belongs, from the place in a test that asked for it."""

    def __init__(self, index: SymbolIndex, place: Frame) -> None:
        self._index = index.only(family_of(place.file))
        self._file, self._line = place.file, place.line
        # The examples in a document are in the language of the code that it is about.
        self._rules = cause_rules(place.file if family_of(place.file) else "".join(index.files[:1]))
        self._imports = index.outline(place.file).imports

    def find(self, absence: Absence) -> Iterator[Missing | None]:
        name, owner = absence.name, absence.owner
        if absence.kind == "module":
            file = self._rules.new_module(self._index.sources, self._file, name)
            if file and not self._index.sources.exists(file):
                yield Missing(file, "", self._file)
        elif absence.kind == "export":
            yield (first := self._export(owner, name))
            if first:
                yield from self._imported_with(first, owner)
        elif absence.kind == "member":
            yield self._member(owner, name)
        elif absence.kind == "name":
            yield self._name(name)
        elif absence.kind in ("keyword", "argument") and (symbol := self._callee(owner)):
            yield Missing(symbol.file, symbol.name, self._file, symbol, name)

    def _files(self, module: str) -> list[str]:
        files = self._rules.module_files(self._index.sources, self._file, module)
        return [file for file in files if not is_test_code(file)]

    def _export(self, module: str, name: str) -> Missing | None:
        files = self._files(module)
        # A submodule that is there only needs to be imported.
        if not files or self._files(f"{module}.{name}"):
            return None
        if name_rules(self._file).has_class_modules:
            return self._member(module.rpartition(".")[2], name)
        return self._at_top(files, name)

    def _imported_with(self, first: Missing, module: str) -> Iterator[Missing | None]:
        """An error names only the first of the names that an import lacks."""
        text = self._index.read(first.file)
        if not any(one.name == "*" for one in self._index.outline(first.file).imports):
            for one in self._imports:
                is_named = one.module == module and one.name not in ("", "*", "default")
                if is_named and not re.search(rf"\b{re.escape(one.name)}\b", text):
                    yield self._export(module, one.name)

    def _at_top(self, files: Sequence[str], name: str) -> Missing | None:
        if not files or any(self._index.outline(file).named(name) for file in files):
            return None
        own = posixpath.basename(self._file).replace("_test", "")
        file = next((file for file in files if posixpath.basename(file) == own), files[0])
        return Missing(file, name, self._file)

    def _member(self, owner: str, name: str) -> Missing | None:
        classes = [s for s in self._index.definitions(owner) if s.kind == "class"]
        if (symbol := self._chosen(classes)) is None:
            return None
        if is_test_code(symbol.file) and (base := _BASE.search(self._index.text(symbol))):
            return self._member(base[1], name) if base[1] != owner else None
        # A field that is set only sometimes, or a method that is private, is no missing code.
        has = re.compile(rf"\b(self|this)\.{re.escape(name)}\s*(:[^=\n]+)?=(?!=)")
        qualified = f"{symbol.name}.{name}"
        if has.search(self._index.text(symbol)) or self._index.definitions(qualified):
            return None
        return Missing(symbol.file, qualified, self._file)

    def _chosen(self, symbols: Sequence[Symbol]) -> Symbol | None:
        """The one of these namesakes that the test means."""
        symbols = list({(s.file, s.name): s for s in symbols}.values())
        if len(symbols) > 1:
            uses = (use for use in self._uses(symbols[0].short_name))
            meant = (symbol_named_at(self._index, self._file, *use.place) for use in uses)
            if found := next((symbol for symbol in meant if symbol in symbols), None):
                return found
            text = self._index.read(self._file)
            symbols = [s for s in symbols if not is_test_code(s.file)]
            symbols = [s for s in symbols if s.owner and s.owner in text] or symbols
        own = [s for s in symbols if not self._index.outline(s.file).is_test_line(s.line)]
        return own[0] if len(own) == 1 else None

    def _uses(self, name: str) -> list[Reference]:
        """The nearest to the failing line first."""
        if not family_of(self._file):
            return []
        uses = (use for use in self._index.references(self._file) if use.name == name)
        return sorted(uses, key=lambda use: abs(use.line - self._line))

    def _name(self, name: str) -> Missing | None:
        aliased = next((one for one in self._imports if one.name == name), None)
        use = next(iter(self._uses(name)), None)
        receiver = use.receiver if use else ""
        if aliased and not receiver:
            return self._export(aliased.module, name)
        if receiver:
            return self._in_receiver(receiver, name)
        if use is None:
            return None
        starred = [
            file for one in self._imports if one.name == "*" for file in self._files(one.module)
        ]
        near = [f for f in neighbours(self._index.sources, self._file, name) if not is_test_code(f)]
        if name_rules(self._file).has_class_modules and name[0].isupper():
            path = posixpath.join(
                posixpath.dirname(self._file), name + posixpath.splitext(self._file)[1]
            )
            is_known = near or self._index.definitions(name)
            return (
                None
                if is_known
                else Missing(path.replace("src/test/", "src/main/"), "", self._file)
            )
        # What is defined elsewhere only lacks its import, and so does a module.
        is_module = any(each.receiver == name for each in self._index.references(self._file))
        if self._index.definitions(name) or is_module:
            return None
        return self._at_top(starred or near, name)

    def _in_receiver(self, receiver: str, name: str) -> Missing | None:
        for one in (one for one in self._imports if _bound(one) == receiver):
            modules = [".".join(filter(None, (one.module, one.name)))]
            modules += [one.module] * (one.name == "default")
            if module := next(filter(self._files, modules), ""):
                return self._member(receiver, name) or self._export(module, name)
        if (
            "::" not in receiver
            and self._files(receiver)
            and name_rules(self._file).has_module_paths
        ):
            return self._export(receiver, name)
        given = rf"(?<![\w.]){re.escape(receiver)}(?:: \w+)?\s*=\s*new (?:\w+\.)?(\w+)"
        made = re.fullmatch(r"\(?new (\w+)\([^()]*\)\)?", receiver)
        types = {made[1]} if made else set(re.findall(given, self._index.read(self._file)))
        return self._member(types.pop() if len(types) == 1 else receiver, name)

    def _callee(self, name: str) -> Symbol | None:
        """A class stands for its constructor, and the error may name a generated one."""
        found = self._index.definitions(name)
        if not found and "." in name:
            found = [
                s for s in self._index.definitions(name.rpartition(".")[0]) if s.kind == "class"
            ]
        return self._chosen([symbol for symbol in found if symbol.kind == "function"] or found)


def _bound(one: Import) -> str:
    return one.alias or one.name or re.split(r"[./]", one.module)[-1 if "/" in one.module else 0]
