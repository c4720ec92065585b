"""A model drafts an expert from successes, and plain code validates it."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import first_line
from regreen_experts.learning.flywheel.drafts import Draft
from regreen_experts.learning.flywheel.kinds import Kind
from regreen_experts.models import Message, Model, Traits, ask_for_record, prompt_text
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.registry import Expert
from regreen_experts.registry.expert_file import check_name, expert_in
from regreen_experts.registry.matching import keyword_hits, plain
from regreen_experts.registry.packages import yaml_of
from regreen_experts.registry.registry import LEARNED, failure_text
from regreen_memory.masking import Gate

_MOST_CHARACTERS, _MOST_KEYWORDS = 2000, 8
# One piece of evidence, or two keywords, is enough for an expert that is not declining.
_CONFIDENCE = 0.6
_CHEATING = re.compile(
    r"\b(xfail|mark\.skip|(skip|delete|remove|disable|weaken|comment out|hard-?code)"
    r"( \w+){0,3} (tests?|assertions?|expected))\b",
    re.I,
)
_FORBIDDING = re.compile(r"\b(never|not|no|don't|avoid|instead of|rather than|without)\b", re.I)


class _Guide(Struct):
    name: str
    description: str
    keywords: list[str]
    points: list[str]


def drafted(
    job: Job,
    model: Model,
    kind: Kind,
    runs: Sequence[Trajectory],
    taken: Collection[str],
    gate: Gate,
) -> Draft:
    """A draft that is past validation, or stopped at it. `taken` are names, in lower case."""
    job.report("model", f"Drafting an expert for the {kind}")

    def messages(traits: Traits) -> list[Message]:
        room = min(3000, max(200, 2 * (traits.window - 1500) // len(runs)))
        examples = (f"Example {n}\n{_example(run)[:room]}" for n, run in enumerate(runs, 1))
        user = "\n\n".join([f"Work: {kind}", *examples])
        return [Message("system", prompt_text(__package__, "draft")), Message("user", user)]

    guide = ask_for_record(job, model, messages, _Guide, 700) or _Guide("", "", [], [])
    name = "-".join(gate.stored(guide.name).lower().split())
    points = [" ".join(point.split()).lstrip("-* ") for point in guide.points]
    requests = [plain(" ".join([run.words, *map(failure_text, run.failures)])) for run in runs]
    # A keyword that the recorded tasks lack would call for the expert where nothing tested it.
    keywords = [
        keyword
        for keyword in dict.fromkeys(each.strip() for each in guide.keywords[:50])
        if 1 < len(keyword) <= 40 and any(keyword_hits([keyword], text) for text in requests)
    ]
    expert = Expert(
        name=name,
        version="1.0.0",
        type=LEARNED,
        description=first_line(gate.stored(guide.description)),
        author=model.name,
        trigger_keywords=tuple(keywords[:_MOST_KEYWORDS]),
        trigger_min_confidence=_CONFIDENCE,
        evidence=kind.evidence,
        pipeline=("locator", "generator", "verifier"),
        task=kind.pipeline,
        system_prompt=gate.stored("\n".join(f"- {point}" for point in points if point)),
        origin="draft",
    )
    flaw = _flaw(expert)
    expert = replace(expert, name=_free(name, taken), system_prompt=expert.system_prompt[:4000])
    ids = tuple(run.id for run in runs)
    if flaw:
        return Draft(expert, kind, ids, state="stopped", detail=flaw)
    return Draft(expert, kind, ids, check="backtest")


def _example(run: Trajectory) -> str:
    failed = (a for a in run.attempts if a.rung == "model" and not a.offered and a.reason)
    lines = [
        *([f"Request: {first_line(run.words, 300)}"] if run.words else []),
        *(f"Error: {first_line(failure_text(failure))}" for failure in run.failures[:2]),
        *[f"An attempt that failed: {first_line(attempt.reason)}" for attempt in failed][:2],
        f"The change that worked:\n{run.diff}",
    ]
    return "\n".join(lines)


def _flaw(expert: Expert) -> str:
    advice = expert.system_prompt
    if not advice:
        return "The model gave no advice."
    if len(advice) > _MOST_CHARACTERS:
        return f"Its advice is over {_MOST_CHARACTERS:,} characters."
    for sentence in re.split(r"[.;] |\n", advice):
        found = _CHEATING.search(sentence)
        if found and not _FORBIDDING.search(sentence[: found.start()]):
            return f"It advises cheating: {found[0]!r}."
    if not expert.trigger_keywords:
        return "None of its keywords stands in the tasks that it was drafted from."
    try:
        expert_in(yaml_of(expert), "Its file")
    except RegreenError as error:
        return str(error)
    return ""


def _free(name: str, taken: Collection[str]) -> str:
    """A draft never takes the place of another expert."""
    try:
        check_name("name", name := name[:60])
    except RegreenError:
        name = "draft"
    return next(own for n in count(1) if (own := f"{name}-{n}" if n > 1 else name) not in taken)
