"""What a check of the environment is given, and what it answers with."""

import re
from functools import cache, cached_property, partial
from itertools import accumulate
from pathlib import PurePosixPath

from msgspec import Struct

from regreen_experts.causes.authorship import Authorship
from regreen_experts.context.context import Context
from regreen_experts.core.git import inherited_variables
from regreen_experts.evidence.results import Frame
from regreen_experts.languages.shared.causes.rules import cause_rules
from regreen_experts.runners.dependencies.choice import installation_for
from regreen_experts.runners.dependencies.installation import Installation
from regreen_experts.runners.environment import variables_of
from regreen_experts.symbols import family_of

_PINS = re.compile(
    r"(^|/)(pyproject\.toml|package(-lock)?\.json|.*(lock|lock\.yaml|requirements.*\.txt))$"
)


class Renaming(Struct, frozen=True):
    old: str
    """A bare name."""
    new: str
    doubt: str = ""


class Finding(Struct, frozen=True):
    subject: str
    """Failures with the same one are explained together."""
    explanation: str
    steps: tuple[str, ...] = ()
    place: Frame | None = None
    renaming: Renaming | None = None
    wants_edit: bool = False


class Surroundings:
    def __init__(self, context: Context) -> None:
        self.context, self.index = context, context.index
        self.authorship = Authorship(context)
        self._installation = cache(
            partial(installation_for, context.index.sources, context.session.settings)
        )

    def installation(self, file: str) -> Installation | None:
        # The files of one folder share theirs.
        path = PurePosixPath(file)
        file = path.with_stem("any").as_posix() if family_of(file) else file
        return self._installation(file)

    @cached_property
    def variables(self) -> dict[str, str]:
        """Those that the tests start with."""
        own = variables_of(self.context.session.settings, self.index.sources.root)
        return inherited_variables() | own

    @cached_property
    def own_modules(self) -> set[str]:
        """The names of the project's code files and of their folders."""
        paths = map(PurePosixPath, self.index.files)
        return {name for path in paths for name in (*path.parent.parts, path.stem)}

    @cached_property
    def is_untouched(self) -> bool:
        """Whether no code is uncommitted, which would be a likelier cause than a version."""
        return not self.authorship.has_changed_code()

    @cached_property
    def changed_pins(self) -> dict[str, str]:
        """The earlier text of each manifest or lock file that the latest change touched."""
        if not self.is_untouched:
            return {}
        git, committed = self.context.history.git, self.authorship.committed
        files = filter(_PINS.search, git.changed_since("HEAD~") or git.changed_since("HEAD"))
        return {file: committed(file, "HEAD~") or committed(file) for file in files}

    def is_standard(self, file: str, module: str) -> bool:
        libraries = cause_rules(file).libraries
        top = re.split(r"[./]", module.removeprefix("node:"))[0]
        return libraries is not None and any(
            top in own for own in (libraries.standard, libraries.removals, libraries.additions)
        )

    def is_foreign(self, file: str, module: str) -> bool:
        """Whether an import names neither the project nor the standard library."""
        top = re.split(r"[./]", module)[0]
        if not re.match(r"@?\w", module) or self.is_standard(file, module):
            return False
        # The top of a namespace that several packages share has no file.
        names = {top, *accumulate(module.split("."), "{}.{}".format)}
        files_of = cause_rules(file).module_files
        return not any(files_of(self.index.sources, file, name) for name in names)
