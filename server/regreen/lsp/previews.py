"""Puts the proposals that wait before the user, in a plugin's preview or in words."""

from collections.abc import Iterator, Sequence

from regreen.api import Repair
from regreen.lsp import markdown, reports, wording
from regreen.lsp.project import Proposal
from regreen.lsp.reports import Report
from regreen.lsp.view import View

_KINDS = {"partial": "partial fix", "unverified": "unverified change"}
_TOO_LONG = "The code action Show {} opens the diff."


def kind_of(repair: Repair) -> str:
    if repair.side == "tests":
        return "doubtful test update" if repair.doubt else "test update"
    return "doubtful fix" if repair.doubt else _KINDS.get(repair.status, "fix")


def is_choice(proposals: Sequence[Proposal]) -> bool:
    """Whether a plain Apply would not say what it does."""
    return len(proposals) > 1 or proposals[0].is_alternative


def for_plugin(view: View, proposals: Sequence[Proposal]) -> dict[str, object]:
    first, *others = proposals
    return _side(view, first) | {
        "cause": first.cause,
        "explanation": first.explanation,
        "change": {"title": first.change.title, "diff": first.change.diff},
        "alternatives": [_side(view, each) for each in others],
        "locations": reports.locations(view, first.failures),
    }


def _side(view: View, proposal: Proposal) -> dict[str, object]:
    repair = proposal.repair
    return {
        "id": proposal.id,
        "status": repair.status,
        "side": repair.side,
        "action": proposal.action,
        "title": proposal.title,
        "doubt": repair.doubt,
        "evidence": repair.evidence,
        "diff": repair.patch.diff(),
        "files": [
            {"uri": view.uri(c.file), "path": c.file, "before": c.before, "after": c.after}
            for c in repair.patch.changes
        ],
    }


def question(proposals: Sequence[Proposal]) -> str:
    """The message above the buttons of a client with no plugin."""
    too_long = _TOO_LONG.format("both sides" if proposals[1:] else "the fix")
    lines = [proposals[0].explanation]
    for proposal in proposals:
        repair = proposal.repair
        doubt = f"Doubtful: {wording.sentence(repair.doubt)}" if repair.doubt else ""
        label = {"partial": "Partial fix.", "unverified": "Unverified change."}.get(repair.status)
        side = f"{proposal.action}:" if is_choice(proposals) else ""
        title = wording.sentence(proposal.title)
        lines.append(" ".join(filter(None, (side, label, doubt, title, repair.evidence))))
        lines += wording.changed_lines(repair.patch.diff(), too_long)
    return "\n".join(filter(None, lines))


def report(proposals: Sequence[Proposal]) -> Report:
    first = proposals[0]
    title = "Your choice" if proposals[1:] else first.title
    summary = first.explanation if proposals[1:] else first.repair.message
    return Report("fix", title, list(_parts(proposals)), summary or title)


def _parts(proposals: Sequence[Proposal]) -> Iterator[str]:
    change = proposals[0].change
    yield markdown.text(proposals[0].explanation)
    if change.diff:
        yield from (f"## {markdown.text(change.title)}", markdown.block(change.diff, "diff"))
    for proposal in proposals:
        if is_choice(proposals):
            yield from (f"## {proposal.action}", markdown.text(wording.sentence(proposal.title)))
        yield markdown.prose(proposal.repair.message)
        yield markdown.block(proposal.repair.patch.diff(), "diff", at_most=5000)
