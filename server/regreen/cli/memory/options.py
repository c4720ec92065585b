"""What several `regreen memory` commands take."""

from typing import Annotated

import typer

Id = Annotated[str, typer.Argument(metavar="ID", help="A note's id, or its start.")]
KINDS = "case, rejected_solution, pitfall or constraint."
LAYERS = "project, expert, or pattern for all of your projects."
