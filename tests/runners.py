"""A runner for tests of the engine, which have no workspace."""

import sys

from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.pytest.runner import PytestRunner
from regreen_experts.runners.session import RunnerSettings


def pytest_runner(python=sys.executable, **settings):
    return PytestRunner(Permissions(RunnerSettings(python, **settings)))
