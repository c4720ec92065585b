"""How one package is tested."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from regreen_experts.runners.javascript.built import Built
from regreen_experts.runners.javascript.manifest import Manifest
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.suites.suite import Suite


class Plan(Struct, frozen=True):
    manifest: Manifest
    steps: Sequence[Step]
    """Those of its test script."""
    suites: Mapping[Step, Suite]
    members: Sequence["Plan"] = ()
    """Those of the packages below, for the tests that the script turns out not to run."""
    spares: Sequence[Suite] = ()
    """Those of other scripts, for a test that the user names."""
    built: Sequence[Built] = ()
    """The packages that its tests may import through their builds."""
    builds_members: bool = False
    """Whether the workspace's script builds those before it runs tests."""
    is_aside: bool = False
    """Whether the workspace around it leaves it out, so that its tests run only when named."""

    @property
    def preparing(self) -> list[Step]:
        """The steps that may make what a later suite needs."""
        last = self.steps.index([*self.suites][-1])
        return [step for step in self.steps[:last] if step.role == "work"]
