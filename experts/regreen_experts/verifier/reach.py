"""Which tests run some code, and whether they run every statement that a patch changes."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Edit, Patch
from regreen_experts.core.sources import line_end
from regreen_experts.evidence.results import Lines
from regreen_experts.runners.session import Session
from regreen_experts.symbols import Symbol, SymbolIndex, parse
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.symbols.languages import language_for
from regreen_experts.verifier.regressions import broken_tests
from regreen_experts.verifier.task_verifier import TaskVerifier

_MOST_TRACED = 150
_NEVER_RUN = ("global_statement", "nonlocal_statement", "string", "pass_statement")


def tests_running(job: Job, verifier: TaskVerifier, patch: Patch) -> list[str]:
    """The passing tests that call a function which the patch changes."""
    index, baseline = verifier.context.index, verifier.baseline(job)
    functions = [symbol for symbol in changed_symbols(index, patch) if symbol.kind == "function"]
    if not (functions and baseline.passed):
        return []
    job.report("verify", "Looking for the tests that run the change")
    # One run in which the functions raise costs less than tracing a whole suite.
    trips = [first_doing(index, function, "raise RuntimeError") for function in functions]
    tripped = verifier.context.session.run(job, (), Patch.of(index.sources, trips))
    return list(broken_tests(baseline, tripped))


def unreached(job: Job, verifier: TaskVerifier, patch: Patch, tests: Sequence[str]) -> list[str]:
    """The changed places that none of these tests runs, in words."""
    index = verifier.context.index
    patched = patch.laid_over(index.sources)
    constants = [
        symbol.name
        for symbol in changed_symbols(index, patch)
        if symbol.kind == "constant" and index.text(symbol) not in patched.read(symbol.file)
    ]
    # A branch that no test took may have been dropped, and then the new code is all run.
    undone = [Change(change.file, change.after, change.before or "") for change in patch.changes]
    if places := constants + _not_run(undone, lines_run(job, verifier.context.session, tests), ""):
        return places
    with verifier.after(patch) as after:
        return _not_run(patch.changes, lines_run(job, after.session, tests), "the new ")


def _not_run(changes: Sequence[Change], ran: Lines, which: str) -> list[str]:
    return [
        f"{which}{change.file}:{rows[0]}"
        for change in changes
        for rows in _new_statements(change)
        if ran.get(change.file, set()).isdisjoint(rows)
    ]


def lines_run(job: Job, session: Session, tests: Sequence[str]) -> Lines:
    ran: Lines = {}
    step = -(-len(tests) // _MOST_TRACED)
    for lines in session.trace(job, tests[::step], ()).failing.values():
        for file, own in lines.items():
            ran.setdefault(file, set()).update(own)
    return ran


def first_doing(index: SymbolIndex, function: Symbol, statement: str) -> Edit:
    """The edit that puts a statement at the start of a function."""
    text = index.sources.read(function.file)
    body = next(
        block
        for block in _blocks(_root(function.file, text), False)
        if block.parent and block.parent.start_point[0] >= function.line - 1
    )
    start = body.start_byte
    margin = text.encode()[start - body.start_point[1] : start].decode()
    between = "; " if margin.strip() else line_end(text) + margin
    return Edit(function.file, start, start, statement + between)


def _new_statements(change: Change) -> Iterator[range]:
    """The lines of each new statement in a function; for a compound one, of its header."""
    written, shift = set[int](), 1
    for hunk in change.hunks():
        written.update(range(hunk.start + shift, hunk.start + shift + len(hunk.lines)))
        shift += len(hunk.lines) - (hunk.end - hunk.start)
    found = []
    for block in _blocks(_root(change.file, change.after), False):
        for node in block.named_children:
            kind = node.children[0].type if node.type == "expression_statement" else node.type
            inner = next((child for child in node.children if child.type == "block"), None)
            last = inner.start_point[0] if inner else node.end_point[0]
            rows = range(node.start_point[0] + 1, last + 2)
            own = rows[:-1] if inner and len(rows) > 1 else rows
            if not node.is_extra and kind not in _NEVER_RUN and written.intersection(own):
                found.append(rows)
    yield from sorted(found, key=lambda rows: rows[0])


def _blocks(node: Node, in_function: bool) -> Iterator[Node]:
    """The blocks inside functions, in the order of the text."""
    if in_function and node.type == "block":
        yield node
    for child in node.named_children:
        yield from _blocks(child, in_function or node.type == "function_definition")


def _root(file: str, text: str) -> Node:
    return parse(language_for(file), text).root_node
