"""What a project keeps of its live loop."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from regreen.api import Repair, Work
from regreen.lsp.known_cause import Moment


@dataclass
class LiveState:
    choice: bool | None = None
    """Whether tests run on save. None if the user has not been asked."""
    chosen_with: object = None
    """The editor's settings when `choice` was read."""
    conditions: object = None
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    unread_saves: int = 0
    """Those that wait until the settings have been read."""
    has_begun: bool = False
    """Whether the user has saved or acted. Until then nothing runs, whatever changes."""
    is_asking: bool = False
    driver: asyncio.Task[None] | None = None
    """Lasts until the loop is at rest."""
    watcher: asyncio.Task[None] | None = None
    work: Work[Any] | None = None
    """The last that was submitted. It is not among the project's shown work."""
    is_working: bool = False
    """Whether such work is on the worker, where it may ask nothing."""
    is_due: bool = False
    """Whether the loop has to run once more."""
    is_doubted: bool = False
    """Whether the tests have to run anew although the code may be the same."""
    knows_secrets: bool = False
    moment: Moment | None = None
    """What the loop last began to test."""
    stage: str = "test"
    prepared: Repair | None = None
    expected: dict[str, float] = field(default_factory=dict)
    """When the engine was last told of typing in each file."""
    rested_at: float = 0.0
    echoes: Counter[str] = field(default_factory=Counter)
    """How often in a row a file has changed while the tests ran."""

    @property
    def is_active(self) -> bool:
        return self.has_begun and self.choice is True

    @property
    def is_at_rest(self) -> bool:
        return self.driver is None and not self.unread_saves

    @property
    def tested_buffers(self) -> dict[str, str]:
        return self.moment.view.codebase.buffers if self.moment else {}

    def stop(self) -> bool:
        """Until the next save. False if it was at rest."""
        driver, self.driver, self.is_due = self.driver, None, False
        if self.work:
            self.work.job.cancel()
        return driver is not None and driver.cancel()
