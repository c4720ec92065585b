"""All that the live loop tells a front door."""

from collections.abc import Callable

from msgspec import Struct

from regreen_experts.evidence.news import Broke, Shown, Tested
from regreen_experts.pipelines.report import Location, Repair


class Located(Struct, frozen=True):
    """The causes and suspects of some failing tests."""

    location: Location


class Prepared(Struct, frozen=True):
    """A verified answer to the failures, for the light bulb."""

    repair: Repair


News = Tested | Shown | Broke | Located | Prepared
Listener = Callable[[News], None]
