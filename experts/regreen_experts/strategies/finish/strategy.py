"""Carries the user's change to the uses that it has not reached.

It starts with the uses that are sure. A use that is not gets its edit only when a test fails at it,
or when the values seen in a test show that it is no namesake. Last come the guesses.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from regreen_experts.causes.unfinished_change import asks_for_more
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.operation import Guess, Leftover, Operation
from regreen_experts.evidence.results import Failure
from regreen_experts.operations.blame import comes_from, points_at
from regreen_experts.operations.carrying import Carried, carried, clash
from regreen_experts.operations.reading import read
from regreen_experts.verifier.attempt_log import AttemptLog

_MOST_ROUNDS, _MOST_GUESSES, _MOST_TESTS, _MOST_STEPS = 8, 40, 12, 3


def finish(job: Job, context: Context, log: AttemptLog) -> None:
    """The strategy for the source."""
    for candidate in _Finisher(job, context, with_tests=False).candidates():
        attempt = log.verify(candidate)
        if log.is_settled or attempt.verdict == "doubtful":
            return


def finishings(job: Job, context: Context) -> Iterator[Candidate]:
    """Each way to carry it to all its uses, in the source and in the tests, the best first.

    The first may leave tests red, where they expect a value that has changed as well.
    """
    finisher = _Finisher(job, context, with_tests=True)
    done, _ = finisher.followed(Carried())
    if done.patch.changes:
        yield done.candidate


class _Finisher:
    def __init__(self, job: Job, context: Context, with_tests: bool) -> None:
        self._job, self._context, self._with_tests = job, context, with_tests
        self._index, self._change = context.index, context.change
        self._tests = _varied(context.failures)
        self._asks_for_more = asks_for_more(context)
        self._seen: set[Leftover] = set()
        """The leftovers that are not sure, and whose receivers had the right type in a test."""

    def candidates(self) -> Iterator[Candidate]:
        """Only those with which a sample of the failing tests passes."""
        done, failures = self.followed(Carried())
        if done.patch.changes and not failures:
            yield done.candidate
            # An edit in code that the tests do reach may have been wrong after all.
            needed, failures = self.followed(Carried(), only_needed=True)
            if needed.patch.changes and needed.patch != done.patch and not failures:
                yield needed.candidate
            return
        yield from self._guessed(done, failures, _MOST_STEPS)
        if done.patch.changes:
            yield from self._guessed(Carried(), self._context.failures, 1)

    def followed(
        self, start: Carried, failures: Sequence[Failure] = (), only_needed: bool = False
    ) -> tuple[Carried, Sequence[Failure]]:
        """Goes on while the failures lead to leftovers. Gives the failures that are left."""
        failures = failures or self._context.failures
        if not start.patch.changes:
            self._look_at_types()
        done = start
        for _ in range(_MOST_ROUNDS):
            more = self._further(done, failures, only_needed)
            if more.patch == done.patch or not self._job.remaining:
                break
            done, failures = more, self._failures(more.patch)
        return done, failures

    def _further(self, done: Carried, failures: Sequence[Failure], only_needed: bool) -> Carried:
        def is_needed(operation: Operation, leftover: Leftover) -> bool:
            if leftover.is_test and not self._with_tests:
                return False
            own = [failure for failure in failures if comes_from(failure, operation)]
            if leftover in self._seen or (own and leftover.is_sure and not only_needed):
                return True
            is_last = operation.is_breaking and any(_is_last(f, leftover) for f in failures)
            return is_last or any(points_at(failure, leftover) for failure in own)

        def is_wanted(operation: Operation, leftover: Leftover) -> bool:
            is_ours = self._with_tests or not leftover.is_test
            return is_ours and leftover.is_sure and operation.is_breaking and not only_needed

        # The failures' lines are those of the text that was run, so they count for one round.
        more = carried(
            self._index, self._change, lambda *own: is_needed(*own) or is_wanted(*own), done, 1
        )
        return carried(self._index, self._change, is_wanted, more)

    def _failures(self, patch: Patch) -> Sequence[Failure]:
        run = self._context.session.run(self._job, self._tests, patch)
        if run.failures or all(map(run.proves, self._tests)):
            return run.failures
        return self._context.failures

    def _look_at_types(self) -> None:
        context, index = self._context, self._index
        unsure = [
            (operation, each, symbol)
            for operation in read(index, self._change, Patch())
            for each in operation.leftovers
            if operation.types and operation.is_breaking and each.receiver and not each.is_sure
            if (symbol := index.outline(each.file).at(each.line)) and not each.is_test
        ]
        inspector = context.session.capabilities(self._tests[0]).inspector if unsure else None
        if inspector is None or self._seen:
            return
        symbols = list(dict.fromkeys(symbol for _, _, symbol in unsure))
        passing = [test for symbol in symbols for test in context.coverage.reaching(symbol)[:2]]
        visits = inspector.visit(self._job, symbols, self._tests, passing)
        for operation, each, symbol in unsure:
            values = (
                (v.arguments | v.variables).get(each.receiver) for v in visits.get(symbol, ())
            )
            types = {value.type.rpartition(".")[2] for value in values if value}
            if types and types <= set(operation.types):
                self._seen.add(each)

    def _guessed(
        self, done: Carried, failures: Sequence[Failure], steps: int
    ) -> Iterator[Candidate]:
        """A guess that makes the tests fail in another way may have shown the next leftover."""
        onward = []
        for guess in islice(self._guesses(done, failures), _MOST_GUESSES):
            if not self._job.remaining:
                return
            tried = done.guessing(self._index, guess)
            if not tried.patch.changes:
                continue
            if not (left := self._failures(tried.patch)):
                yield tried.candidate
            elif steps > 1 and _kinds(left).isdisjoint(_kinds(failures)):
                onward.append((tried, left))
        for tried, left in onward[:2]:
            operations = read(self._index, self._change, tried.patch)
            if any(comes_from(failure, own) for failure in left for own in operations):
                tried, left = self.followed(tried, left)
                yield from self._guessed(tried, left, steps - 1) if left else [tried.candidate]

    def _guesses(self, done: Carried, failures: Sequence[Failure]) -> Iterator[Guess]:
        """Those that the change shows come first, and of each kind those that a failure names."""
        operations = read(self._index, self._change, done.patch)
        guilty = [own for own in operations if any(comes_from(f, own) for f in failures)]
        found: dict[frozenset[Edit], Guess] = {}
        for operation in dict.fromkeys([*guilty, *operations]):
            for guess in self._guesses_of(operation):
                is_source = all(self._index.is_source(edit.file) for edit in guess.edits)
                is_near = operation in guilty or done.patch.changes or self._was_run(guess)
                key = frozenset(guess.edits)
                if is_source and is_near and (key not in found or guess.is_shown):
                    found[key] = guess
        return iter(sorted(found.values(), key=lambda guess: not guess.is_shown))

    def _guesses_of(self, operation: Operation) -> Iterator[Guess]:
        """Its own, and its edits that are not sure: all together, and each alone."""
        yield from operation.guesses
        is_shown = operation.is_breaking or self._asks_for_more
        own = [each for each in operation.leftovers if each.edits and not each.is_test]
        sure = tuple(edit for each in own if each.is_sure for edit in each.edits)
        if sure and not operation.is_breaking:
            yield Guess(operation.summary, sure, True)
        each_alone = [
            Guess(operation.summary, each.edits, is_shown and not each.is_guess)
            for each in own
            if not each.is_sure
        ]
        yield from each_alone
        edits = tuple(e for guess in each_alone if self._was_run(guess) for e in guess.edits)
        if edits and not clash(edits, edits):
            yield Guess(operation.summary, edits, all(each.is_shown for each in each_alone))

    def _was_run(self, guess: Guess) -> bool:
        """Whether a failing test ran a function that it edits. True if that is not known."""
        coverage, index = self._context.coverage, self._index
        if not coverage.failing or self._context.inferred:
            return True
        for edit in guess.edits:
            line = index.read(edit.file).encode().count(b"\n", 0, edit.start) + 1
            symbol = index.outline(edit.file).at(line)
            if symbol is None or symbol.kind != "function":
                return True
            body = range(symbol.line + 1, symbol.end_line + 1)
            runs = (*coverage.failing.values(), coverage.at_import)
            if any(not own.get(edit.file, set()).isdisjoint(body) for own in runs):
                return True
        return False


def _varied(failures: Sequence[Failure]) -> list[str]:
    """A few of the failing tests, with each way of failing among them."""
    firsts = {(f.exception, f.frames[-1:]): f.test for f in reversed(failures)}
    return list(dict.fromkeys([*firsts.values(), *(f.test for f in failures)]))[:_MOST_TESTS]


def _is_last(failure: Failure, leftover: Leftover) -> bool:
    last = (f for f in failure.frames[-1:] if f.file == leftover.file and f.line in leftover.lines)
    return any(last) and points_at(failure, leftover)


def _kinds(failures: Sequence[Failure]) -> set[tuple[str, str]]:
    return {(each.exception, each.message.partition("\n")[0][:60]) for each in failures}
