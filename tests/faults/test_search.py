"""What a user hears of the search: its guesses, its end, and the advice after it."""

import os

import pytest

from regreen.api import BestGuess, Job, SuspectsFound
from regreen_experts.verifier.attempt_log import AttemptLog
from tests.server.workspaces.rows import SHOP, SLOW, changed_lines, fix, repairs, start_cli


def test_the_suspects_and_then_a_guess_come_early_and_the_guess_can_be_taken(project):
    heard = []

    def hear(event):
        if isinstance(event, (SuspectsFound, BestGuess)):
            heard.append(event)
        if isinstance(event, BestGuess):
            event.take()

    repair = repairs(project.write(SLOW)).fix(Job(hear))
    suspected, guess, withdrawn = heard
    assert not withdrawn.diff
    assert suspected.suspects[0].symbol.name == "total"
    assert repair.status in ("fixed", "doubtful") and repair.patch.diff() == guess.diff
    assert changed_lines(repair) == [("shop.py", "gross = net + tax")]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX terminal")
def test_enter_takes_the_guess_in_a_terminal(project):
    import fcntl
    import termios

    ours, theirs = os.openpty()
    child = start_cli(
        project.write(SLOW),
        *("fix", "--budget", "240"),
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
    )
    os.close(theirs)
    with open(ours, "r+b", buffering=0) as screen:
        shown = b""
        while b"Press Enter" not in shown:
            shown += screen.read(4096) or pytest.fail(shown.decode())
        assert b"Suspects" in shown and b"+    gross = net + tax" in shown
        screen.write(b"\n")
        while b"No file was changed" not in shown:
            shown += screen.read(4096) or pytest.fail(shown.decode())
        assert b"Verifying the guess" in shown
        child.wait(30)


def test_a_graph_search_is_not_fixed_by_going_no_deeper(project):
    source = """
        def reaches(graph, start, goal):
            visited = set()

            def search(node):
                if node in visited:
                    return False
                if node == goal:
                    return True
                return any(search(other) for other in graph[node])

            return search(start)
        """
    test = """
        from graph import reaches

        def test_itself():
            assert reaches({"a": []}, "a", "a")

        def test_cycle():
            assert not reaches({"a": ["b"], "b": ["a"], "c": []}, "a", "c")
        """
    repair = fix(project.write({"graph.py": source, "test_graph.py": test}), budget=30)
    assert repair.status != "fixed" or changed_lines(repair) == [("graph.py", "visited.add(node)")]


WORDS = {
    "words.py": "def is_palindrome(text):\n    return text == text[::-1]\n",
    "test_words.py": """
        from words import is_palindrome

        def test_words():
            assert is_palindrome("level")
            assert not is_palindrome("lever") and not is_palindrome("revel")

        def test_sentence():
            assert is_palindrome("No lemon, no melon!")
        """,
}


def test_an_absurd_edit_only_points_at_the_line_and_more_time_is_not_advised(project):
    repair = fix(project.write(WORDS), budget=60)
    assert (repair.status, repair.patch.diff(), repair.may_help) == ("unfixed", "", ("model",))
    assert "very probably wrong" in repair.message
    assert repair.suspects[0].reasons[0] == "an edit at line 2 turns the failing tests green"


def test_time_that_runs_out_before_the_proof_is_named(project, monkeypatch):
    screened = AttemptLog.screened_green

    def run_out(log, edits):
        monkeypatch.setattr(Job, "remaining", 0.0)
        screened(log, edits)

    monkeypatch.setattr(AttemptLog, "screened_green", run_out)
    repair = fix(project.write(SHOP))
    assert "the time ran out before an edit that passes" in repair.message
    assert repair.may_help == ("time", "model")


def test_a_short_budget_ends_a_loop_that_is_not_shown_to_be_endless(project):
    source = """
        def down(n):
            steps = 0
            while n > 0:
                n += 1
                steps += 1
            return steps
        """
    test = """
        import pytest
        from shop import down

        @pytest.mark.parametrize("n", range(1, 10))
        def test_down(n):
            assert down(n) == n
        """
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}), budget=30)
    assert "after 10 s in a loop of `down`" in repair.run.failures[0].message
    assert changed_lines(repair) == [("shop.py", "n -= 1")]
