"""`regreen eval`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.options import REPAIR_FLAGS, AsJson, Budget, read_log, with_flags
from regreen.cli.output import print_json, stdout, text
from regreen.cli.terminal import Terminal

app = typer.Typer(help="Measure recall and repairs on your own cases.")

CaseFile = Annotated[Path, typer.Argument(metavar="CASES", help="A YAML file of cases.")]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the JSON and the plot.")
]
_OUTPUT = Path("regreen-eval")


@app.command()
def search(
    cases: CaseFile,
    top_k: Annotated[
        int, typer.Option("--top-k", metavar="N", min=1, max=20, help="Notes for each question.")
    ] = 5,
    output: Output = _OUTPUT,
    as_json: AsJson = False,
) -> int:
    """Ask memory the questions: hit@k and MRR."""
    terminal = Terminal()
    evaluation = api.Evaluation(terminal.workspace(), cases, output)
    report = terminal.work(lambda job: evaluation.search(job, top_k, read_log))
    return _conclude(terminal, report, evaluation.written, as_json)


def _repairing(name: "api.Experiment", about: str) -> None:
    each_side = "Repairs of each bug, on each side."
    option = typer.Option("--runs", metavar="K", min=1, help=each_side, hidden=name != "ablation")

    @app.command(name, help=about)
    @with_flags(REPAIR_FLAGS)
    def command(
        terminal: Terminal,
        cases: CaseFile,
        runs: Annotated[int, option] = 1,
        output: Output = _OUTPUT,
        budget: Budget = None,
        as_json: AsJson = False,
    ) -> int:
        if runs > 1 and name != "ablation":
            raise RegreenError("--runs is for `regreen eval ablation`.")
        evaluation = api.Evaluation(terminal.workspace(budget=budget), cases, output)
        report = terminal.work(lambda job: evaluation.repairs(job, name, runs))
        return _conclude(terminal, report, evaluation.written, as_json)


_repairing("trajectory", "Repair each bug: steps, tokens, cost and kinds of failure.")
_repairing("ablation", "Repair each bug with memory on and off: pass^k.")
_repairing("learning-curve", "Repair the bugs in order, with a memory that learns each fix.")


def _conclude(terminal: Terminal, report: "api.Report", files: list[Path], as_json: bool) -> int:
    from msgspec import to_builtins

    from regreen.cli.evaluation_views import show_report

    names, out = [str(file) for file in files], stdout()
    if as_json:
        print_json(to_builtins(report) | {"files": names, "warnings": terminal.warnings})
    else:
        show_report(out, report)
        out.line(text(f"Wrote {' and '.join(names)}.", "dim"))
    if not report.left_out:
        return 0
    failures = (isinstance(each, api.Outcome) and each.failure for each in report.results)
    return 2 if all(failure == "error" for failure in failures) else 1
