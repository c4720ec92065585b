"""Whether a project's tests run on each save: the setting, or else what the user answered."""

from contextlib import suppress

from regreen.api.base import BaseWorkspace
from regreen.folders import project_folder
from regreen_experts.core.errors import RegreenError
from regreen_memory.atomic import write_all


class OnSave:
    def __init__(self, workspace: BaseWorkspace) -> None:
        self._workspace = workspace
        self.file = project_folder(workspace.root) / "test-on-save"

    def setting(self) -> bool | None:
        return self._workspace.settings().test_on_save

    def conditions(self) -> object:
        """Equal to earlier ones unless a setting has changed that bears on the tests' results."""
        return self._workspace.settings().runner

    def choice(self) -> bool | None:
        """None if no setting says, and the user has not been asked."""
        if (setting := self.setting()) is not None:
            return setting
        member = project_folder(self._workspace.root / self._workspace.member) / self.file.name
        for file in (self.file, member):
            with suppress(OSError):
                return file.read_bytes().strip() == b"yes"
        return None

    def remember(self, is_on: bool) -> None:
        try:
            write_all({self.file: b"yes\n" if is_on else b"no\n"}, durable=False)
        except OSError as error:
            raise RegreenError(
                f"Can't keep your answer in {self.file}: {error.strerror}."
            ) from error
