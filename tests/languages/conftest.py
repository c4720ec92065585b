import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from regreen.api import Workspace
from tests.languages.shops import TOOLS
from tests.languages.sitting import Sitting
from tests.server.lsp.conftest import lexical_recall, start  # noqa: F401

_OTHER_TOOLS = os.environ.get("REGREEN_TEST_TOOLS")
_RUST_HOMES = {
    name: os.environ.get(name) or str(Path.home() / folder)
    for name, folder in (("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo"))
}


def toolchain_variables():
    """What `make languages` installed, with no way to download more."""
    path = [TOOLS / "go/bin", os.environ["PATH"], TOOLS / "rust/bin", TOOLS / "nodejs/bin"]
    path += [TOOLS / "nextest/bin", TOOLS / "gradle/bin"]
    # `make test-newest-native` puts its own programs first.
    path = [*filter(None, [_OTHER_TOOLS]), *path]
    return {
        **_RUST_HOMES,
        "PATH": os.pathsep.join(map(str, path)),
        "GOCACHE": str(TOOLS / "go-build"),
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "CARGO_NET_OFFLINE": "true",
    }


@pytest.fixture(autouse=True)
def toolchains(private_home, monkeypatch):
    for name, value in toolchain_variables().items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def sit(project):
    """Write these files, and open a session on them with these settings."""
    with ExitStack() as stack:

        def opened(files, **settings):
            warnings = []
            workspace = Workspace(project.write(files).root, flags=settings, warn=warnings.append)
            index = workspace.snapshot()
            session = stack.enter_context(workspace.testing.runner().open(index))
            return Sitting(session, index, warnings)

        yield opened
