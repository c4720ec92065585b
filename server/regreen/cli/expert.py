"""`regreen expert`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.cli.options import REPAIR_FLAGS, AsJson, Budget, with_flags
from regreen.cli.output import answer, print_json, stdout, text
from regreen.cli.terminal import Terminal

app = typer.Typer(help="List, write, grow and exchange experts.")

Name = Annotated[str, typer.Argument(metavar="NAME")]
InProject = Annotated[
    bool, typer.Option("--project", help="Keep it in the repository, for the whole team.")
]


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """List the experts in force, and the drafts."""
    standings, out = Terminal().workspace().experts.standings(), stdout()
    if as_json:
        experts = [_record(each) for each in standings if each.expert.origin != "draft"]
        drafts = [_record(each) for each in standings if each.expert.origin == "draft"]
        print_json({"experts": experts, "drafts": drafts})
        return
    width = max(len(each.expert.name) for each in standings) + 2
    for each in standings:
        expert = each.expert
        stage = each.draft.state if each.draft and expert.origin == "draft" else expert.lifecycle
        label = text(expert.name.ljust(width), "bold")
        label += text(f"{stage:<11}{expert.origin:<10}", "dim")
        out.line(" ".join(expert.description.split()), label=label)


@app.command()
def info(name: Name, as_json: AsJson = False) -> None:
    """Show what an expert knows, what calls for it, and its record."""
    standing, out = Terminal().workspace().experts.standing(name), stdout()
    if as_json:
        print_json(_record(standing))
        return
    expert, draft = standing.expert, standing.draft
    evidence = expert.evidence
    out.line(text(f"{expert.name} {expert.version}", "bold"), "  ", expert.description)
    facts = {
        "File": expert.path and f"{expert.path} ({expert.origin})",
        "Author": expert.author,
        "Lifecycle": expert.lifecycle,
        "Record": str(standing.record),
        "Draft": f"From {len(draft.runs)} successes, each a {draft.kind}." if draft else "",
        "Check": draft.progress if draft else "",
        "Pipeline": expert.speciality or "any",
        "Keywords": ", ".join(expert.trigger_keywords),
        "Threshold": f"{expert.threshold:g}",
        "Evidence": ", ".join([*evidence.imports, *evidence.files, *evidence.exceptions]),
        "Tools": ", ".join(expert.tools) or "none",
    }
    out.facts(11, facts)
    out.line()
    out.line(expert.system_prompt)


@app.command()
@with_flags(REPAIR_FLAGS)
def grow(terminal: Terminal, budget: Budget = None, as_json: AsJson = False) -> None:
    """Draft experts from this project's successes, and backtest them. It runs tests."""
    out = stdout()
    workspace = terminal.project(budget=budget)
    experts, drafts = workspace.experts, terminal.work(workspace.grow_experts)
    counts = experts.growth.successes()
    if as_json:
        records = [_record(each) for each in experts.standings() if each.draft in drafts]
        print_json({"drafts": records, "successes": counts})
        return
    for draft in drafts:
        out.line(text(draft.expert.name, "bold"), "  ", draft.progress)
    if not drafts:
        needed = experts.growth.successes_needed
        out.line(f"Nothing to grow yet: a draft takes {needed} successes of one kind.")
        for kind, count in counts.items():
            out.line(f"{kind}: {count}", indent=2)


@app.command()
def create(name: Name, project: InProject = False, as_json: AsJson = False) -> None:
    """Write an expert's file for you to fill in."""
    path = Terminal().workspace().experts.create(name, in_project=project)
    _done(as_json, name, path, f"Created {path}. Your edits take effect as you save them.")


@app.command()
def export(
    name: Name,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PATH", help="A file or a folder.")
    ] = Path(),
    as_json: AsJson = False,
) -> None:
    """Pack an expert as NAME-VERSION.kwx."""
    path = Terminal().workspace().experts.export(name, output).absolute()
    _done(as_json, name, path, f"Wrote {path}.")


@app.command()
def install(
    source: Annotated[
        Path, typer.Argument(metavar="PATH", help="A .kwx, a YAML file, or a folder with SKILL.md.")
    ],
    project: InProject = False,
    force: Annotated[bool, typer.Option("--force", help="Replace one of the same name.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add an expert from a package."""
    expert, path = Terminal().workspace().experts.install(source, in_project=project, force=force)
    _done(as_json, expert.name, path, f"Installed {expert.name} {expert.version} in {path}.")


@app.command()
def remove(name: Name, as_json: AsJson = False) -> None:
    """Delete an expert of yours or of the project, or a draft. Its notes stay."""
    path = Terminal().workspace().experts.remove(name)
    _done(as_json, name, path, f"Removed {path or 'the draft'}.")


def _record(standing: "api.Standing") -> dict[str, object]:
    from msgspec import to_builtins

    expert, draft = standing.expert, standing.draft
    return {
        **to_builtins(expert),
        "tools": expert.tools,
        "record": standing.record,
        "draft": draft
        and {
            "kind": str(draft.kind),
            "runs": draft.runs,
            "check": draft.check,
            "state": draft.state,
            "message": draft.progress,
        },
    }


def _done(as_json: bool, name: str, path: Path | None, message: str) -> None:
    answer(as_json, message, {"name": name, "path": path and str(path), "message": message})
