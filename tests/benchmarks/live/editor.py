"""An editor with tests on save, which times the marks."""

import time

from tests.benchmarks.server.client import REGREEN, Client

_PATIENCE = 300


class Editor(Client):
    def __init__(self, project, environment):
        super().__init__([*REGREEN, "lsp"], project.root, environment, plugin=True)
        self._project, self._open = project, set()
        self.send("initialized", {})
        settings = {"regreen": {"testOnSave": True}}
        self.send("workspace/didChangeConfiguration", {"settings": settings})
        self.rest()

    def type(self, file, text):
        document = {"uri": (self.root / file).as_uri()}
        if file not in self._open:
            self._open.add(file)
            self.open(self.root / file)
        document["version"] = next(self._versions)
        changes = [{"text": text}]
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def save(self, file, text):
        """When it was saved."""
        self.heard[:] = [own for own in self.heard if "showMessage" in own[1]]
        self.type(file, text)
        saved = time.perf_counter()
        self._project.write({file: text.encode()})
        self.send("textDocument/didSave", {"textDocument": {"uri": (self.root / file).as_uri()}})
        return saved

    def first(self, holds, seconds=_PATIENCE, unless=lambda method, params: False):
        """When the first such message since the last save came. None if it does not come."""
        deadline, seen = time.perf_counter() + seconds, 0
        while time.perf_counter() < deadline:
            for when, method, params in self.heard[seen:]:
                seen += 1
                if holds(method, params):
                    return when
                if unless(method, params):
                    return None
            time.sleep(0.02)
        return None

    def rest(self):
        assert self.first(is_at_rest)


def _marks(method, params):
    found = params["diagnostics"] if method == "textDocument/publishDiagnostics" else ()
    return [own for own in found if own["severity"] == 1]


def is_mark(method, params):
    return bool(_marks(method, params))


def has_cause(method, params):
    return any("cause" in own["data"] for own in _marks(method, params))


def is_at_rest(method, params):
    return method == "regreen/status" and params["stage"] is None
