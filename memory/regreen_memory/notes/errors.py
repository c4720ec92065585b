"""What goes wrong with notes."""


class NoteError(Exception):
    """A note can't be found, read or written. The message names the cause and the remedy."""


class Malformed(NoteError):
    """A text is not a note. Its reader knows the file, and adds that."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


class Unavailable(Exception):
    """The embedder or the Chroma server can't be used, so recall goes on without it."""


class NotDownloaded(Unavailable):
    """This machine is offline or lacks the model's runtime, as it may for good."""
