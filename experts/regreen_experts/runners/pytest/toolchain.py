"""Python's one package: the whole project, whose tests `PytestRunner` runs."""

from regreen_experts.runners.tools.toolchain import Toolchain

PYTHON = Toolchain(
    family="python",
    kinds=("pytest", "unittest", "django"),
    find=None,
    started_by=r"""["'`/](python[\d.]*|uv run)["'` ]|\w\.py\b""",
)
