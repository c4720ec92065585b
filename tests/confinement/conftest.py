import sys
from contextlib import ExitStack

import pytest

from regreen.api import Workspace
from regreen_experts.runners.confinement import layers, permissions
from tests.confinement.decoys import Decoys
from tests.languages.conftest import toolchains  # noqa: F401
from tests.languages.sitting import Sitting


@pytest.fixture
def decoys(private_home, tmp_path):
    with Decoys(private_home, tmp_path / "elsewhere") as own:
        yield own


@pytest.fixture
def force(monkeypatch):
    """Use a layer as a machine would that has no stronger one, with or without mounts."""

    def forced(layer, mounts=True):
        assert sys.platform == "linux" and layers.strongest() == "landlock+seccomp"
        monkeypatch.setattr(layers, "strongest", lambda: layer)
        if not mounts:
            monkeypatch.setattr(permissions, "can_mount", lambda layer: False)

    return forced


@pytest.fixture
def sit(project):
    """Write these files, and open a session on them with these settings."""
    with ExitStack() as stack:

        def opened(files, ask=None, **settings):
            workspace = Workspace(project.write(files).root, flags=settings, ask=ask)
            index = workspace.snapshot()
            return Sitting(stack.enter_context(workspace.testing.runner().open(index)), index, [])

        yield opened
