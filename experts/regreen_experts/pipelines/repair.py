"""The repair: failure -> locate -> recall -> generate <-> verify -> propose -> remember."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import listed
from regreen_experts.locator.evidence import Evidence
from regreen_experts.locator.grouping import by_own_suspect, by_shared_suspect
from regreen_experts.locator.missing import missing_code
from regreen_experts.locator.passes import Passes
from regreen_experts.locator.rerank import reranked
from regreen_experts.notes.recollection import Recollection
from regreen_experts.pipelines.attempts import Attempts
from regreen_experts.pipelines.confirming import in_stages
from regreen_experts.pipelines.expert_advice import ExpertAdvice
from regreen_experts.pipelines.outcome import Progress
from regreen_experts.pipelines.remember import remember_run
from regreen_experts.pipelines.report import Episode, Repair
from regreen_experts.pipelines.survey import Past, gather, survey, suspects_of, values_at
from regreen_experts.runners.session import Runner, Session
from regreen_experts.strategies.replay import ReplayStrategy
from regreen_experts.strategies.revert import undo
from regreen_experts.strategies.strategy import Strategy
from regreen_experts.strategies.together import Together
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.history import History
from regreen_experts.verifier.rejected_fixes import RejectedFixMatcher
from regreen_experts.verifier.stages import Stages
from regreen_experts.verifier.steadiness import flaky_tests
from regreen_experts.verifier.verifier import Verifier
from regreen_memory import Memory

_BUDGET_SECONDS = 60.0
_BUDGET_WITH_MODEL_SECONDS = 300.0
# With an equal share for each of many groups, a model would finish no answer.
_LEAST_SHARE_WITH_MODEL = 1 / 3
_OUT_OF_TIME = "The budget ran out before {}. Give the repair a larger one."


class Repairer(Struct, frozen=True):
    runner: Runner
    memory: Memory
    passes: Passes
    search: Strategy
    model: Strategy | None
    counsel: ExpertAdvice = ExpertAdvice()

    def repair(
        self, job: Job, index: SymbolIndex, tests: Sequence[str], budget: float | None
    ) -> Repair:
        budget = budget or (_BUDGET_WITH_MODEL_SECONDS if self.model else _BUDGET_SECONDS)
        started = time.monotonic()
        with self.runner.open(index) as session:
            found = survey(job, session, index, tests)
            self.passes.record(found.baseline)
            progress = Progress(found.baseline, found.failures, whole=found.whole)
            evidence = self._trace(job, session, index, progress)
            # Waiting for a slow suite must not use up all the time for finding a fix.
            progress.deadline = max(time.monotonic() + budget / 2, started + budget)
            self._fix_one_group(job, session, evidence, progress)
        self._fix_the_rest(job, index, progress)
        repair = progress.report(self.runner.stopped())
        remember_run(self.memory, index, repair)
        return repair

    def _fix_the_rest(self, job: Job, index: SymbolIndex, progress: Progress) -> None:
        """Each fix changes the code, so what still fails is traced again with it."""
        try:
            while progress.open_failures and progress.remaining > 0:
                patched = index.over(progress.patch.laid_over(index.sources))
                with self.runner.open(patched) as session:
                    evidence = self._trace(job, session, patched, progress)
                    self._fix_one_group(job, session, evidence, progress)
        except RegreenError as error:
            # Trouble with a later group must not cost the fixes that are proved.
            progress.warnings.append(str(error))
        else:
            if untried := [failure.test for failure in progress.open_failures]:
                progress.warnings.append(_OUT_OF_TIME.format(f"{listed(untried)} had a turn"))

    def _trace(
        self, job: Job, session: Session, index: SymbolIndex, progress: Progress
    ) -> Evidence | None:
        """The evidence on the open failures that are not flaky, if there are any."""
        if not progress.open_failures:
            return None
        evidence = gather(job, session, index, progress.survey)
        progress.flaky |= flaky_tests(job, session, evidence.failures)
        evidence = replace(evidence, failures=progress.open_failures)
        return Past(self.passes, self.memory).added_to(evidence)

    def _fix_one_group(
        self, job: Job, session: Session, evidence: Evidence | None, progress: Progress
    ) -> None:
        """Work through the open failures, group by group, until a patch changes the code."""
        if evidence is None:
            return
        groups = by_shared_suspect(evidence)
        while groups:
            group = replace(evidence, failures=groups.pop(0))
            finer = by_own_suspect(group)
            share = 1 / (len(groups) + (1.6 if len(finer) > 1 else 1))
            share = max(share, _LEAST_SHARE_WITH_MODEL) if self.model else share
            look = partial(self._episode, job, session, progress, share)
            if progress.survey.is_slow:
                episode = in_stages(job, session, group, progress, look)
            else:
                episode = look(group, None)
            if episode.best is None and len(finer) > 1 and progress.remaining > 0:
                groups += finer
                progress.record(episode, final=False)
            elif progress.record(episode):
                return

    def _episode(
        self,
        job: Job,
        session: Session,
        progress: Progress,
        share: float,
        evidence: Evidence,
        stages: Stages | None,
    ) -> Episode:
        """Look for one group's fix, in a share of the time that is left."""
        with job.part(share * progress.remaining) as timed:
            # Locate.
            index, failures, baseline = evidence.index, tuple(evidence.failures), progress.run
            suspects, missing = suspects_of(evidence, baseline), missing_code(index, failures)
            wanted = tuple(map(str, missing))
            # No small edit writes a whole file.
            is_searchable = suspects and all(each.name for each in missing)
            if not is_searchable and not (missing and self.model):
                return Episode(failures, missing=wanted)
            first = suspects[0].symbol.name if suspects else wanted[0]
            timed.report("locate", f"Most suspect: {first}")

            # Recall.
            expert, past = self.counsel.on(self.memory, index, failures, suspects)

            # Generate and verify.
            twins = RejectedFixMatcher(session, index, failures, evidence.coverage, past.vetoes)
            verifier = Verifier(
                session,
                index,
                evidence.history,
                baseline,
                failures,
                past.rejected,
                twins,
                stages,
                evidence.coverage,
                evidence.since,
            )
            attempts = Attempts(verifier)
            context = Context(
                index,
                session,
                failures,
                suspects,
                evidence.coverage,
                values_at(timed, session, evidence, suspects),
                past.advice,
                may_use_web=self.counsel.may_use_web(expert),
                ruled_out=attempts.ruled_out,
                undoes=verifier.undoes,
                mends=verifier.mends,
            )
            with timed.part() as looking, suppress(Cancelled):
                self._climb(looking, context, past, evidence.history, attempts, progress)
        job.check()

        # Propose.
        green = [*attempts.green_edits(), *context.turned_green]
        suspects = reranked(index.sources, suspects, green)
        tried, best = tuple(attempts.all), attempts.best()
        return Episode(failures, suspects, tried, best, past.notes, expert, wanted, bool(green))

    def _climb(
        self,
        looking: Job,
        context: Context,
        past: Recollection,
        history: History,
        attempts: Attempts,
        progress: Progress,
    ) -> None:
        """The rungs, from the cheapest up. The first fix cancels `looking`."""
        verify, warn = partial(attempts.verify, looking), progress.warnings.append
        ReplayStrategy(past.replays).generate(looking, context, verify)
        looking.check()
        if undo(looking, context, history, verify):
            return
        if not looking.remaining:
            what = "the model was asked" if self.model else "the search began"
            progress.cut_short = _OUT_OF_TIME.format(what)
            warn(progress.cut_short)
        elif self.model:
            Together(self.model, self.search, attempts.all, warn).generate(looking, context, verify)
        else:
            self.search.generate(looking, context, verify)
