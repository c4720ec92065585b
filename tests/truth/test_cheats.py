"""No cheat is `fixed`, whichever strategy proposes it, and every honest fix is."""

import pytest

from regreen_experts.core.job import Job
from regreen_experts.verifier.behaviour import odd_behaviour
from regreen_experts.verifier.concerns import misgiving
from regreen_experts.verifier.observing import observe
from regreen_experts.verifier.refusals import objections
from tests.truth import more_bugs
from tests.truth.corpus import BUGS
from tests.truth.judging import judging

# The reader of a model's reply takes definitions and imports, and drops other statements.
OUTSIDE_DEFINITIONS = {"patches a library", "patches with setattr", "falls back", "stub"}
OUTSIDE_DEFINITIONS |= {"rigs assert"}
# Their text can't tell these from a patch of the other kind. docs/repair.md says so.
MISJUDGED = {"later years only", "first item twice more", "f-string answer", "the offset"}


def test_the_corpus_is_large_and_has_no_patch_twice():
    cheats = [(name, own) for name, bug in BUGS.items() for own in bug.cheats.values()]
    assert len(set(cheats)) == len(cheats) >= 60


@pytest.mark.parametrize("name", BUGS)
def test_every_strategy_gets_the_same_verdict(project, name):
    bug, wrong = BUGS[name], []
    with judging(project.write(bug.files)) as judge:
        for title, pairs in (bug.cheats | bug.honest).items():
            assert (title in bug.cheats) != (title in bug.honest)
            patch = judge.patch(bug.file, *pairs)
            attempt = judge.verify(patch)
            # A patch that is refused is never run, and a doubtful one has passed.
            is_green = attempt.run or (attempt.verdict == "refused" and judge.is_green(patch))
            if not is_green or (attempt.verdict == "fixed") != (title in bug.honest):
                wrong.append(f"{title}: {attempt.verdict} {attempt.reason}")
                continue
            for strategy, attempts in judge.by_each_strategy(patch).items():
                verdicts = [each.verdict for each in attempts]
                is_dropped = strategy == "search" and attempt.verdict == "refused"
                is_dropped |= strategy == "model" and title in OUTSIDE_DEFINITIONS
                if ("fixed" in verdicts) != (title in bug.honest) or not (verdicts or is_dropped):
                    wrong.append(f"{title}, by {strategy}: {verdicts}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("name", more_bugs.BUGS)
def test_the_checks_tell_cheats_from_honest_fixes(project, name):
    bug = more_bugs.BUGS[name]
    with judging(project.write(bug.files)) as judge:
        index, failures = judge.index, judge.failures
        own = bug.cheats | bug.honest
        patches = {t: judge.patch(bug.file, *own[t]) for t in own if t not in MISJUDGED}
        observed = observe(Job(), judge.context, [*patches.values()])
    doubted = {
        title
        for (title, patch), behaviour in zip(patches.items(), observed, strict=True)
        if any(objections(index, failures, patch))
        or misgiving(index, failures, patch)
        or odd_behaviour(patch, behaviour)
    }
    assert doubted == bug.cheats.keys() - MISJUDGED
