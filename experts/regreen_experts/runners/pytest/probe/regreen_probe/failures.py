"""Test ids and failures as Regreen's records."""

from __future__ import annotations

import re
import traceback
from typing import Any

from regreen_probe.channel import channel, plain
from regreen_probe.children import started_python
from regreen_probe.connections import refusals, service_behind
from regreen_probe.messages import Failure, Frame
from regreen_probe.places import project_file

_MOST_FRAMES = 40
_MOST_CHARACTERS = 8000
_WRAPPERS = ("CollectError", "ConftestImportFailure")


def is_selected(test: str, selector: str) -> bool:
    inside = (selector + "::", selector + "[", selector + "/")
    return selector in (test, ".") or test.startswith(inside)


def select(items: dict[str, Any], selector: str) -> list[Any]:
    """The items that an id names. If its parameters are gone, it names the whole function."""
    if selector in items:
        return [items[selector]]
    file, separator, name = selector.partition("::")
    selector = file + separator + name.partition("[")[0]
    return [item for test, item in items.items() if is_selected(test, selector)]


def describe(test: str, error: BaseException, phase: str) -> Failure:
    down, missed = service_behind(error), "".join(refusals)
    if (down or missed) and started_python():
        down = missed = ""
    error, around = _first_member(_unwrapped(error))
    if type(error).__module__ == "doctest":
        failure = describe_as(test, phase, *_of_doctest(error))
    else:
        frames = around + frames_of(error)
        failure = describe_as(test, phase, type(error).__name__, _message_of(error), frames)
    failure["down"], failure["missed"] = plain(down), plain(missed)
    return failure


def report_uncollected(file: str, error: BaseException) -> None:
    channel.send({"event": "uncollected", "failure": describe(file, error, "collect")})


def describe_as(
    test: str, phase: str, exception: str, message: str, frames: list[Frame]
) -> Failure:
    message = plain(re.sub(r"\x1b\[[0-9;]*m", "", message[:_MOST_CHARACTERS]))
    return {
        "test": test,
        "phase": phase,
        "exception": exception,
        "message": message,
        "frames": frames,
        "place": None,
        "down": "",
        "missed": "",
    }


def is_hang(failure: Failure | None) -> bool:
    return failure is not None and failure["exception"] in ("Timeout", "MemoryError")


def signature(failure: Failure | None) -> object:
    """Equal for two runs of a test that ended alike."""
    return failure and (failure["exception"], failure["frames"][:1])


def _message_of(error: BaseException) -> str:
    try:
        message = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        message = ""
    # `pytest.warns` complains on its way out, and so hides the error that ended its block.
    hidden = error.__context__ if str(message).startswith("DID NOT WARN") else None
    ended = (
        [f"The block ended with {type(hidden).__name__}: {_message_of(hidden)}"] if hidden else []
    )
    return "\n".join([str(message), *ended, *_notes_of(error)])


def _unwrapped(error: BaseException) -> BaseException:
    if type(error).__name__ in _WRAPPERS and (error.__cause__ or error.__context__):
        return error.__cause__ or error.__context__ or error
    if type(error).__name__ == "MultipleDoctestFailures":
        first: BaseException = vars(error)["failures"][0]
        return first
    return error


def _first_member(error: Any) -> tuple[BaseException, list[Frame]]:
    """The first error in a group, and the frames that lead to it. A group names no cause itself."""
    frames = []
    # By name, since before Python 3.11 the class comes from a backport.
    while any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__):
        frames += frames_of(error)
        error = error.exceptions[0]
    return error, frames


def _notes_of(error: BaseException) -> list[str]:
    """Each on one line. Hypothesis names the failing example in a note."""
    notes = getattr(error, "__notes__", None)
    if not isinstance(notes, list):
        return []
    return [" ".join(note.split()) for note in notes if isinstance(note, str)]


def _of_doctest(error: Any) -> tuple[str, str, list[Frame]]:
    example, file = error.example, project_file(error.test.filename or "<>")
    frames: list[Frame] = []
    if file is not None and error.test.lineno is not None:
        frames = [{"file": file, "line": error.test.lineno + example.lineno + 1, "function": ""}]
    if hasattr(error, "exc_info"):
        raised = error.exc_info[1]
        name, message = type(raised).__name__, str(raised)
        frames += frames_of(raised)
    else:
        name = "DocTestFailure"
        message = f"expected {example.want.strip()}, got {error.got.strip()}"
    return name, f"{message}\n>>> {example.source.strip()}", frames


def frames_of(error: BaseException) -> list[Frame]:
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno, "<module>"))
    frames: list[Frame] = [
        {"file": file, "line": line, "function": name}
        for path, line, name in places
        if (file := project_file(path)) is not None and line
    ]
    if len(frames) > _MOST_FRAMES:
        del frames[_MOST_FRAMES // 2 : -_MOST_FRAMES // 2]
    return frames
