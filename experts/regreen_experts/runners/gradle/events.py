"""Reads the events that `init.gradle` prints."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct

from regreen_experts.evidence.results import Outcome
from regreen_experts.runners.junit.matching import CaseMatcher
from regreen_experts.runners.junit.report import Case
from regreen_experts.runners.junit.results import add_cases
from regreen_experts.runners.tools.run_context import RunContext

_OUTCOMES: dict[str, Outcome] = {"SUCCESS": "passed", "FAILURE": "failed"}
_THROWN = re.compile(r"(?s)([\w.$]*):? ?(.*?)(?=\n\tat |\Z)")


class Event(Struct, frozen=True):
    event: Literal["task", "start", "end"]
    task: str
    folder: str
    """That of the task's project, from the build's."""
    owner: str = ""
    name: str = ""
    outcome: str = ""
    millis: int = 0
    text: str = ""
    """A task's class path, or a failure's stack trace."""

    @property
    def case(self) -> Case:
        thrown = _THROWN.match(self.text)
        assert thrown is not None
        return Case(
            self.name,
            self.owner,
            seconds=self.millis / 1000,
            outcome=_OUTCOMES.get(self.outcome, "skipped"),
            exception=thrown[1],
            message=thrown[2],
            text=self.text,
        )


def events_in(output: str) -> Iterator[Event]:
    for line in re.findall(r"(?m)^(?:.*\[system\.out\] )?regreen:(\{.*)", output):
        # Java may have half of a character, which no text of ours can hold.
        whole = re.sub(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", _or_unknown, line)
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(whole, type=Event)


def _or_unknown(found: re.Match[str]) -> str:
    return found[1] or "?"


def add_results(context: RunContext, folder: str, events: list[Event], output: str) -> list[str]:
    """`folder` is that of the project of these events. Gives the tests that did not end."""
    ended, running = defaultdict(list), {}
    for event in events:
        if event.event == "start":
            running[event.task, event.owner, event.name] = event.case
        elif event.event == "end":
            running.pop((event.task, event.owner, event.name), None)
            ended[event.task].append(event.case)
    stuck = list(running.values())
    for task, cases in ended.items():
        # Failed tests fail no task here. Gradle calls the test skipped that ended its process.
        if f"Execution failed for task '{task}'" in output and cases[-1].outcome == "skipped":
            stuck.append(cases.pop())
        add_cases(context, folder, cases)
    placed = CaseMatcher(context.index, context.stacks, folder).placed(stuck)
    return [test for test, _ in placed if test]
