"""Shows a model the file that new code is for, and reads its reply.

In a language whose definitions Regreen can't place one by one, the model writes the whole file.
"""

import re
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.core.words import clip, listed
from regreen_experts.evidence.results import file_of
from regreen_experts.languages.readers import DEFAULT_LANGUAGE, language_in, writing_of
from regreen_experts.languages.shared.replies.lines import with_lf
from regreen_experts.languages.shared.replies.reply import Unusable, refuse_elisions
from regreen_experts.models import Reply
from regreen_experts.strategies.model.blocks import blocks_in
from regreen_experts.strategies.model.describe import fenced, shown
from regreen_experts.strategies.writing.brief import Brief
from regreen_experts.strategies.writing.rounds import Question
from regreen_experts.symbols import Symbol, language_of

_WHOLE_FILE = 2400
_TESTS = 1600
"""Characters that a prompt shows."""
_LABEL = re.compile(rf"# *(\S+{re.escape(DEFAULT_LANGUAGE.suffixes[0])})\b.*\n")
"""A block's first line, if it names the block's file."""


class NewCode:
    def __init__(self, context: Context, file: str, about: Sequence[Symbol]) -> None:
        """`about` is the code that the task names, which the model may change or add to."""
        self._context, self._index, self._file, self._about = context, context.index, file, about
        sources = context.index.sources
        self._writing = writing_of(file) if language_of(file) else None
        placing = self._writing.code_file if self._writing else None
        self._before = sources.read(file) if sources.exists(file) else None
        self._text = self._before or ""
        self._outline = context.index.outline(file)
        self._is_shown_whole = whole = len(self._text) <= _WHOLE_FILE or placing is None
        self._placer = placing(context.index, file, about, whole) if placing else None
        self._summary = f"{'Add to' if self._before is not None else 'Write'} {file}"

    def brief(self, words: str) -> Brief:
        is_new = self._before is None
        return Brief(
            prompt="codegen",
            words=words,
            summary=self._summary,
            targets=self._about,
            file=self._file,
            forbids=self._forbids,
            read=self.patch,
            remarks=[f"The code is for {self._file}{', a new file' * is_new}."],
            shows_file=self._is_shown_whole,
        )

    def _forbids(self, file: str) -> str:
        is_open = file == self._file or self._index.is_source(file)
        return "" if is_open else f"{file} is not the project's source code, and is read-only."

    def question(self, words: str) -> Question:
        suffix = self._file.rpartition(".")[2]
        fence = language_in(self._file).name if self._placer else suffix
        if not self._text.strip():
            parts = [f"{self._file} is a new file."]
        elif self._is_shown_whole:
            parts = [f"{self._file}:", fenced(with_lf(self._text), suffix)]
        else:
            lines = split_lines(with_lf(self._text))
            rows = {one.line for one in self._outline.imports}
            rows |= {s.name_line for s in self._outline.symbols if "." not in s.name}
            outline = clip("".join(lines[row - 1] for row in sorted(rows)), _WHOLE_FILE // 2)
            parts = [f"{self._file}, in outline:", fenced(outline, fence)]
        unseen = [s for s in self._about if s.file != self._file or not self._is_shown_whole]
        parts.append(clip(shown(self._index, unseen), 3 * _WHOLE_FILE))
        if self._context.failures:
            parts += [
                "These tests must pass:",
                fenced(clip(self._tests(words), _TESTS), language_in(self._file).name),
            ]
        return Question(
            "codegen" if self._placer else "whole_file",
            "\n".join(filter(None, parts)),
            words,
            self._context.advice,
            self._summary,
            start=f"```{fence}\n",
            terms={"language": language_in(self._file).title},
        )

    def patch(self, reply: Reply) -> Patch:
        found = (self._code_in(block.code) for block in blocks_in(reply.text, DEFAULT_LANGUAGE))
        blocks = [code for code in found if code is not None]
        if not blocks:
            raise Unusable(f"Your last reply had no code for {self._file}.")
        if self._placer and self._text.strip():
            return self._placer.merged("\n".join(blocks))
        code = max(blocks, key=len)
        refuse_elisions(self._text, code)
        after = (code.strip("\n") + "\n").replace("\n", line_end(self._text))
        if lost := self._lost_in(after):
            raise Unusable(f"Your last reply left out {lost}. Write the whole file.")
        patch = Patch((Change(self._file, self._before, after),) * (after != self._before))
        if self._writing is None or self._before is not None:
            return patch
        edit = self._writing.declaration(self._index, self._file)
        return patch.then(Patch.of(self._index.sources, [edit] if edit else []))

    def _lost_in(self, after: str) -> str:
        """A model that is asked for the whole file may well write only what is new."""
        if self._outline.symbols:
            sources = self._index.sources.with_buffers({self._file: after})
            outline = self._index.over(sources).outline(self._file)
            names = dict.fromkeys(symbol.name for symbol in self._outline.symbols)
            return listed([f"`{name}`" for name in names if not outline.named(name)])
        old, new = ({*map(str.strip, split_lines(text))} - {""} for text in (self._text, after))
        return f"most of {self._file}" if len(old - new) > max(2, len(old & new)) else ""

    def _code_in(self, block: str) -> str | None:
        """None if the block is not for this file."""
        if label := _LABEL.match(block):
            if not f"/{self._file}".endswith(f"/{label[1].rpartition('/')[2]}"):
                return None
            block = block[label.end() :]
        return self._placer.code_in(block) if self._placer else block

    def _tests(self, words: str) -> str:
        index, failures = self._index, self._context.failures
        places = {(f.place.file, f.place.line) for f in failures if f.place}
        tests = [index.outline(file).at(line) for file, line in sorted(places)]
        for file in {file_of(f.test) for f in failures if f.phase == "collect"}:
            own = index.outline(file).tests
            apt = [s for s in own if any(r.name in words for r in index.references_from(s))]
            tests += apt or own
        return "\n".join(with_lf(index.text(test)) for test in dict.fromkeys(tests) if test)
