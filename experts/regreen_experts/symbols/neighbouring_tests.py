"""The files that show how a project tests code like that of a given file."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import family_of, is_test_code, language_for


def test_files_near(index: SymbolIndex, source: str) -> Iterator[str]:
    """Those with tests in its language. The nearest come first, and of those its namesakes."""
    stem, is_inline = PurePosixPath(source).stem.lower(), bool(language_for(source).inline_test)

    def distance(file: str) -> tuple[int, bool, int]:
        shared = set(PurePosixPath(file).parents).intersection(PurePosixPath(source).parents)
        is_namesake = stem in PurePosixPath(file).stem.lower()
        return -len(shared), not is_namesake, len(file)

    files = (f for f in index.only(family_of(source)).files if is_inline or is_test_code(f))
    for file in sorted(files, key=distance):
        if index.outline(file).tests:
            yield file
