"""The parts of a Cargo command: the user's `test_args`, and a choice of tests."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from regreen_experts.evidence.results import file_of

_PACKAGES = ("-p", "--package", "--workspace", "--all", "--exclude")
_TARGETS = (
    *("--lib", "--doc", "--all-targets", "--bin", "--bins", "--test", "--tests"),
    *("--example", "--examples", "--bench", "--benches"),
)
_WITH_VALUE = (
    *("-p", "--package", "--exclude", "--bin", "--test", "--example", "--bench", "-F", "-P"),
    *("--features", "--target", "--profile", "--cargo-profile", "--config", "--manifest-path"),
    *("-j", "--test-threads", "--max-fail", "--partition", "-E", "--filterset"),
)


class Option(Struct, frozen=True):
    name: str
    value: str
    words: tuple[str, ...]

    @property
    def chooses_packages(self) -> bool:
        return self.name in _PACKAGES

    @property
    def chooses_targets(self) -> bool:
        return self.name in _TARGETS


class Arguments(Struct, frozen=True):
    options: tuple[Option, ...]
    harness: tuple[Option, ...]
    """Those after `--`."""

    @classmethod
    def of(cls, words: Sequence[str]) -> "Arguments":
        split = words.index("--") if "--" in words else len(words)
        return cls(*(tuple(_options(iter(own))) for own in (words[:split], words[split + 1 :])))

    def values(self, *names: str) -> list[str]:
        """One for each time that such an option is given."""
        return [own.value for own in self.options if own.name in names]

    @property
    def features(self) -> list[str]:
        return " ".join(self.values("-F", "--features")).replace(",", " ").split()


class Selection(Struct, frozen=True):
    """What one command runs. With no tests, it is the suite."""

    tests: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """The options for a member or features that the suite does not build."""
    targets: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()

    @property
    def files(self) -> list[str]:
        return sorted(set(map(file_of, self.tests)))


def _options(words: Iterator[str]) -> Iterator[Option]:
    for word in words:
        if word in _WITH_VALUE:
            yield Option(word, value := next(words, ""), (word, value))
        elif joined := re.fullmatch(r"(--[\w-]+)=(.*)", word) or re.fullmatch(r"(-\w)=?(.+)", word):
            yield Option(joined[1], joined[2], (word,))
        else:
            yield Option(word, "", (word,))
