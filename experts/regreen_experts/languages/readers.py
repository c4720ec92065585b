"""Finds the `ReplyReader` for a file."""

from regreen_experts.core.errors import RegreenError
from regreen_experts.languages.adapter import Adapter
from regreen_experts.languages.shared.replies.interface import ReplyReader, Writing
from regreen_experts.symbols import Language
from regreen_experts.symbols.languages import language_for, language_of

DEFAULT_LANGUAGE = language_for(".py")
"""For code whose file names no language. Only pytest runs such files, as doctests."""


def language_in(file: str) -> Language:
    return language_of(file) or DEFAULT_LANGUAGE


def reader_of(language: Language) -> ReplyReader:
    return Adapter(language.family).replies


def writing_of(file: str) -> Writing | None:
    language = language_of(file)
    return reader_of(language).writing if language else None


def required_writing(file: str) -> Writing:
    if writing := writing_of(file):
        return writing
    raise RegreenError(f"Regreen can do this only for Python, and {file} is not.")
