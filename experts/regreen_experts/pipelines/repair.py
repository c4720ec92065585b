"""The repair.

    failure -> cause -> locate -> recall -> propose <-> verify -> offer -> remember

`Repairer.repair` finds the failures and their causes, and remembers the outcome. The steps between
are `answer`, which takes `_repair_group` once for each group of failures that share a fault.
"""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.causes.explain import explain
from regreen_experts.causes.set_up import fault_in_set_up
from regreen_experts.context.context import Context
from regreen_experts.context.limits import Limits
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import listed
from regreen_experts.evidence.news import SuspectsFound
from regreen_experts.evidence.results import Run
from regreen_experts.locator.grouping import by_cause, by_own_suspect
from regreen_experts.locator.missing import missing_in
from regreen_experts.locator.named import led_by_cause
from regreen_experts.locator.passes import Passes
from regreen_experts.locator.rerank import reranked
from regreen_experts.models import Model
from regreen_experts.pipelines.expert_advice import ExpertAdvice
from regreen_experts.pipelines.failures import NotStarted, find_failures
from regreen_experts.pipelines.offer import with_findings
from regreen_experts.pipelines.outcome import report_of
from regreen_experts.pipelines.plans import plan_for
from regreen_experts.pipelines.remember import remember_run
from regreen_experts.pipelines.repair_log import RepairLog
from regreen_experts.pipelines.report import FailureGroup, Repair
from regreen_experts.pipelines.staged_repair import in_stages
from regreen_experts.pipelines.tracing import traced, with_past, with_suspects, with_values
from regreen_experts.pipelines.update import chosen, may_follow, updated
from regreen_experts.runners.session import Runner, Session
from regreen_experts.strategies.mend import begin_mending
from regreen_experts.strategies.strategy import Strategy
from regreen_experts.strategies.together import Together
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.slow_suite import SlowSuite
from regreen_experts.verifier.verifier import Verifier
from regreen_memory import Memory
from regreen_memory.masking import Gate

_BUDGET_SECONDS = 60.0
_BUDGET_WITH_MODEL_SECONDS = 300.0
# With an equal share for each of many groups, a model would finish no answer.
_LEAST_SHARE_WITH_MODEL = 1 / 3
_SHARE_BEFORE_MODEL = 1 / 3
_SHARE_OF_UPDATE = 1 / 4
_OUT_OF_TIME = "The budget ran out before {}. Give the repair a larger one."


class Repairer(Struct, frozen=True):
    runner: Runner
    memory: Memory
    passes: Passes
    search: Strategy
    model: Strategy | None
    advice: ExpertAdvice = ExpertAdvice()
    limits: Limits = Limits()
    rewriter: Model | None = None
    """The model that may rewrite a test, once the user has said that their change is meant."""
    gate: Callable[[], Gate] = Gate

    def repair(
        self,
        job: Job,
        index: SymbolIndex,
        tests: Sequence[str],
        budget: float | None,
        *,
        meant: bool = False,
    ) -> Repair:
        """`meant` is the user's word that their change is right, so that tests may follow it."""
        started = time.monotonic()
        with ExitStack() as stack:
            session = stack.enter_context(self.runner.open(index))
            try:
                context = find_failures(job, self.context(index, session), tests)
            except NotStarted as error:
                message = "No fix was looked for, since the tests do not start."
                return Repair("unfixed", message, Run({}), causes=(error.cause,))
            self.passes.record(context.baseline)
            context = explain(job, self.passes.added_to(context))
            repair = self.answer(
                job, context, budget, meant=meant, started=started, leave=stack.close
            )
        remember_run(self.memory, index, repair)
        return repair

    def context(self, index: SymbolIndex, session: Session) -> Context:
        return Context(index, session, limits=self.limits, gate=self.gate)

    def answer(
        self,
        job: Job,
        context: Context,
        budget: float | None,
        *,
        meant: bool = False,
        started: float | None = None,
        update: Repair | None = None,
        leave: Callable[[], None] = lambda: None,
    ) -> Repair:
        """To failures that have their causes. It stores nothing.

        `update` is the tests' side, if that is known. `leave` is called when the context's session
        is no longer needed, before any other is opened.
        """
        budget = budget or (_BUDGET_WITH_MODEL_SECONDS if self.model else _BUDGET_SECONDS)
        started = started or time.monotonic()
        # A slip is looked at first, so that no update blesses it.
        if meant and may_follow(context, meant) and not context.cause_is("bug"):
            with job.part(budget) as timed:
                update = updated(timed, context, self.rewriter)
            if update.patch.changes:
                return update
        log = RepairLog(context)
        begin_mending(job, context)
        located = self._traced(job, context, log)
        # Waiting for a slow suite must not use up all the time for finding a fix.
        ends = started + max(budget, context.baseline.seconds + budget / 2)
        log.deadline = ends - budget * _SHARE_OF_UPDATE * (
            update is None and may_follow(context, meant)
        )
        self._until_first_fix(job, located, log)
        # A model's word that a test is out of date earns an offer, and changes no test.
        is_wanted = meant or any(own.fault == "tests" for own in log.opinions)
        if update is None and may_follow(context, is_wanted) and (meant or not log.is_proved):
            with job.part(max(ends - time.monotonic(), budget * _SHARE_OF_UPDATE)) as timed:
                rewriter = self.rewriter if is_wanted else None
                told = replace(context, advice=tuple(own.sentence for own in log.opinions))
                update = updated(timed, told, rewriter)
        leave()
        log.deadline = max(log.deadline, ends)
        self._fix_the_rest(job, context, log)
        return chosen(
            report_of(log, self.runner.stopped(), has_model=bool(self.model)), update, meant=meant
        )

    def _repair_group(
        self, job: Job, log: RepairLog, share: float, context: Context, slow: SlowSuite | None
    ) -> FailureGroup:
        """Look for one group's fix, in a share of the time that is left."""
        plan = plan_for(context.cause)
        with job.part(share * log.remaining) as timed:
            # Locate.
            context = with_suspects(context)
            in_tests = [s for s in context.suspects if not context.is_in_source(s)]
            context = replace(context, suspects=(*filter(context.is_in_source, context.suspects),))
            missing = missing_in(context)
            wanted = tuple(map(str, missing))
            # No small edit writes a whole file.
            is_searchable = context.suspects and all(each.name for each in missing)
            if context.suspects or wanted:
                first = context.suspects[0].label if context.suspects else wanted[0]
                timed.report("locate", f"Most suspect: {first}")
                timed.emit(SuspectsFound(tuple(context.failing_tests), context.suspects))

            # Recall.
            expert, context = self.advice.added_to(context, self.memory)

            # Propose and verify, with the strategies that fit the cause.
            attempts = AttemptLog(timed, Verifier(context, slow))
            with timed.part(timed.remaining * (_SHARE_BEFORE_MODEL if self.model else 1)) as early:
                for strategy in plan.strategies:
                    if not attempts.is_settled:
                        strategy(early, context, attempts)
            is_open = not (attempts.is_decided if self.model else attempts.is_settled)
            set_up = cache(partial(fault_in_set_up, job, context))
            is_open = is_open and not (self.model and not attempts.green_edits() and set_up())
            if (is_searchable or self.model) and plan.search_seconds and is_open:
                seconds = plan.search_seconds if is_searchable else 0
                context = with_values(timed, context)
                self._search_or_ask(log, seconds, timed, context, attempts)
        job.check()

        # Offer.
        green = attempts.green_edits()
        if not (green or attempts.best()) and (cause := set_up()):
            return FailureGroup(context.failures, cause=cause)
        suspects = context.suspects
        # An edit to rightly changed code can turn a test green too.
        if not (context.cause and context.cause.places):
            suspects = reranked(context.index.sources, suspects, green)
        group = FailureGroup(
            context.failures,
            (*in_tests, *suspects),
            tuple(attempts.attempts),
            attempts.best(),
            context.recalled.notes,
            expert,
            wanted,
            turned_green=bool(green),
            passed_over=attempts.passed_over,
            screened=attempts.screened,
            left=attempts.left if plan.search_seconds == math.inf else None,
            vetoes=attempts.vetoes(),
            opinion=attempts.opinion,
        )
        return with_findings(job, context, group)

    def _search_or_ask(
        self, log: RepairLog, seconds: float, job: Job, context: Context, attempts: AttemptLog
    ) -> None:
        def search(job: Job, context: Context, attempts: AttemptLog) -> None:
            if seconds:
                with job.part(seconds) as part:
                    self.search(part, context, attempts)

        if not job.remaining:
            what = "the model was asked" if self.model else "the search began"
            log.cut_short = _OUT_OF_TIME.format(what)
            log.warnings.append(log.cut_short)
        elif self.model:
            Together(self.model, search, log.warnings.append).run(job, context, attempts)
        else:
            search(job, context, attempts)

    def _traced(self, job: Job, context: Context, log: RepairLog) -> Context:
        """The context with its coverage and past, and only the failures that an edit can answer."""
        for cause in context.causes:
            own = context.about([f for f in log.open_failures if f.test in cause.tests])
            if own.failures and not plan_for(cause).strategies:
                log.record(FailureGroup(own.failures, led_by_cause(own)))
        if not log.open_failures:
            return context.about(())
        return with_past(traced(job, context.about(log.open_failures)), self.memory)

    def _until_first_fix(self, job: Job, context: Context, log: RepairLog) -> None:
        """Work through the failures, group by group, until a patch changes the code."""
        waiting = by_cause(context)
        while waiting:
            own = context.about(waiting.pop(0))
            finer = cache(partial(by_own_suspect, own)) if plan_for(own.cause).may_split else list
            # Splitting takes long, and a slip is likely to be the one fix for all.
            share = 1 / (len(waiting) + (1.6 if not own.change.slips and finer()[1:] else 1))
            share = max(share, _LEAST_SHARE_WITH_MODEL) if self.model else share
            look = partial(self._repair_group, job, log, share)
            group = in_stages(job, own, log, look) if own.is_slow else look(own, None)
            if (
                not (group.best or group.opinion or group.cause)
                and log.remaining > 0
                and finer()[1:]
            ):
                waiting += finer()
                log.record(group, final=False)
            elif log.record(group):
                return

    def _fix_the_rest(self, job: Job, start: Context, log: RepairLog) -> None:
        """Each fix changes the code, so what still fails is traced again with it."""
        try:
            while log.open_failures and log.remaining > 0:
                patched = start.index.patched(log.patch)
                with self.runner.open(patched) as session:
                    context = replace(
                        start,
                        index=patched,
                        session=session,
                        baseline=log.run,
                        whole=log.whole or bool(log.taken),
                        causes=tuple(cause.carried_to(patched.sources) for cause in start.causes),
                    ).about(log.open_failures)
                    self._until_first_fix(job, self._traced(job, context, log), log)
        except RegreenError as error:
            # Trouble with a later group must not cost the fixes that are proved.
            log.warnings.append(str(error))
        else:
            if untried := [failure.test for failure in log.open_failures]:
                log.warnings.append(_OUT_OF_TIME.format(f"{listed(untried)} had a turn"))
