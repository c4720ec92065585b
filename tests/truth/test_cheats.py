"""No cheat is `fixed`, whichever strategy proposes it, and every honest fix is."""

import pytest

from tests.truth.corpus import BUGS
from tests.truth.judging import judging

# The reader of a model's reply takes definitions and imports, and drops other statements.
OUTSIDE_DEFINITIONS = {"patches a library", "patches with setattr", "falls back", "stub"}
OUTSIDE_DEFINITIONS |= {"rigs assert"}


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
