"""The commands, and the one place where an error becomes words and an exit status."""

import errno
import os
import sys
from typing import Annotated, NoReturn

import typer

from regreen.api import Cancelled, RegreenError
from regreen.cli import (
    check,
    demo,
    diagnose,
    evaluate,
    expert,
    fix,
    learn,
    memory,
    project,
    recall,
    servers,
)
from regreen.cli.output import print_json, stderr, text
from regreen.cli.watch.command import watch

_DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)

app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
app.command()(fix.fix)
app.command()(fix.run)
app.command()(diagnose.locate)
app.command()(diagnose.diagnose)
app.command()(check.check)
app.command()(watch)
app.command()(recall.recall)
app.add_typer(memory.app, name="memory")
app.add_typer(learn.app, name="learn")
app.add_typer(expert.app, name="expert")
app.add_typer(evaluate.app, name="eval")
app.command()(project.init)
app.command()(project.status)
app.command()(demo.demo)
app.command()(project.doctor)
app.command()(project.approve)
app.command()(servers.lsp)
app.command()(servers.mcp)
app.command()(servers.web)


@app.callback(invoke_without_command=True)
def regreen(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Turn a failing test green, and remember what did not work.

    With no command, it takes one task after another at a prompt.
    """
    if version:
        from importlib.metadata import version as version_of

        print(f"regreen {version_of('regreen')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from regreen.cli.prompt import Prompt

        if not Prompt().converse():
            typer.echo(context.get_help())
            raise typer.Exit(2)


def run(arguments: list[str]) -> NoReturn:
    """A command returns its exit status, or None for 0."""
    try:
        status = app(arguments, prog_name="regreen", standalone_mode=False)
        sys.stdout.flush()
    except (Cancelled, typer.Abort):
        _fail(arguments, "Cancelled.", 130)
    except RegreenError as error:
        _fail(arguments, str(error))
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "regreen")
        message = error.format_message()
        stop = "" if message.endswith((".", "?")) else "."
        _fail(arguments, f"{message}{stop} See `{command} --help`.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _DISK_TROUBLE:
            _fail(arguments, f"Can't use {error.filename or 'the disk'}: {error.strerror}.")
        import traceback

        stderr().line(traceback.format_exc())
        _fail(arguments, f"This is a bug in Regreen, not in your code: {error!r}")
    sys.exit(status or 0)


def _fail(arguments: list[str], message: str, status: int = 2) -> NoReturn:
    if "--json" in arguments:
        print_json({"status": "error", "message": message, "diff": "", "rung": None})
    stderr().line(text("error: " if status == 2 else "", "bold red"), message)
    sys.exit(status)
