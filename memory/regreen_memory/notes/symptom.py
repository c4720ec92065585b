"""A failure as a note keeps it: the same whether it came from a runner or from a pasted log."""

import re

from msgspec import Struct

_RAISED = re.compile(r"([A-Za-z_][\w.]*)(?:: ?|$)")


class Symptom(Struct, frozen=True):
    message: str
    """The exception's message, or the whole text of a log whose structure is unknown."""
    test: str = ""
    exception: str = ""
    frames: tuple[str, ...] = ()
    """`file::function` for each call below the test, outermost first."""
    code: tuple[str, ...] = ()
    """The test's lines, down to the statement that failed."""

    def text(self) -> str:
        if not self.exception:
            return self.message
        return "\n".join(
            [
                f"FAILED {self.test}".rstrip(),
                *(f"  | {line}" for line in self.code),
                *(f"  in {frame}" for frame in self.frames),
                f"{self.exception}: {self.message}" if self.message else self.exception,
            ]
        )

    @classmethod
    def read(cls, text: str) -> "Symptom":
        """The inverse of `text`."""
        first, *lines = (line.rstrip(" ") for line in text.split("\n"))
        end = next((at for at, line in enumerate(lines) if not line.startswith("  ")), len(lines))
        rest = "\n".join(lines[end:])
        raised = _RAISED.match(rest.partition("\n")[0])
        if first.partition(" ")[0] != "FAILED" or not raised:
            return cls(text)
        return cls(
            message=rest[raised.end() :],
            test=first[len("FAILED ") :],
            exception=raised[1],
            frames=tuple(line[5:] for line in lines[:end] if line.startswith("  in ")),
            code=tuple(line[4:] for line in lines[:end] if line.startswith("  |")),
        )
