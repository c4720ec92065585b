"""A new test asks for a function, class, member or parameter that is not written yet."""

import re

from regreen_experts.causes.authorship import Authorship, word_pattern
from regreen_experts.causes.misspellings import is_misspelling, may_be_meant
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.words import listed
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Frame, file_of
from regreen_experts.locator.missing import Missing, missing_code
from regreen_experts.locator.signatures import contents_of, signature_of
from regreen_experts.symbols import SymbolIndex

_MOST_STEPS = 8


def find(job: Job, context: Context) -> Cause | None:
    index, authorship = context.index, Authorship(context)
    unwritten: dict[Missing, bool] = {}
    tests = []
    for failure in (f for f in context.failures if f.test not in context.change.broken):
        own = missing_code(index, [failure])
        for each in (each for each in own if each not in unwritten):
            unwritten[each] = _is_unwritten(context, authorship, each)
        tests += [failure.test] * any(unwritten[each] for each in own)
    missing = list({str(each): each for each, is_so in unwritten.items() if is_so}.values())
    if not missing:
        return None
    is_one = len(tests) == 1 and tests[0] != file_of(tests[0])
    who = f"{tests[0]} needs" if is_one else "The tests need"
    what = listed([each.described("`") for each in missing])
    if len({each.file for each in missing}) == 1 and all(
        m.name and not m.existing for m in missing
    ):
        what = f"{listed([f'`{each.name}`' for each in missing])} in {missing[0].file}"
    explanation = f"{who} {what}, which {'are' if missing[1:] else 'is'} not written yet."
    if len(missing) == 1 and (signature := signature_of(index, missing[0])):
        explanation += f" The calls ask for `{signature}`."
    steps = tuple(_step(index, each) for each in missing[:_MOST_STEPS])
    places = tuple(dict.fromkeys(filter(None, (_place(index, each) for each in missing))))
    return Cause("missing_code", explanation, tuple(tests), steps, places)


def _is_unwritten(context: Context, authorship: Authorship, missing: Missing) -> bool:
    """Not if a change took it away, or if the source has it with a slip in its name."""
    index, file = context.index, missing.file
    before = index.patched(context.change.old_source)
    if not missing.name:
        stem = re.sub(r"\.\w+$", "", file.rpartition("/")[2])
        is_new = authorship.is_new(missing.test_file, stem)
        return not before.sources.exists(file) and (is_new or not authorship.ever_had(file))
    if symbol := missing.existing:
        if missing.is_stub:
            return True
        earlier = before.outline(file).named(symbol.name)
        was, now = before.text(earlier) if earlier else "", index.text(symbol)
        if not missing.keyword:
            is_same = not was or was.partition(")")[0] == now.partition(")")[0]
            is_new = authorship.is_new(missing.test_file, symbol.short_name.strip("_"))
            is_new = is_new or authorship.is_new(missing.test_file, symbol.owner or symbol.name)
            return is_same and is_new and bool(signature_of(index, missing))
        word = missing.keyword
    else:
        was, now, word = before.read(file), index.read(file), missing.name.rpartition(".")[2]
    pattern = word_pattern(word)
    if len(pattern.findall(was)) > len(pattern.findall(now)):
        return False
    near = (own for own in set(re.findall(r"\w+", now)) if is_misspelling(own, word))
    if any(not may_be_meant(own, word) for own in near):
        return False
    if authorship.is_new(missing.test_file, word):
        return True
    # An old test of an old name was handed the wrong object, or the name was lost long ago.
    is_elsewhere = not missing.existing and index.definitions(word)
    commit = authorship.last_commit_with(word, file)
    was_lost = (
        commit
        and not pattern.search(now)
        and pattern.search(authorship.committed(file, f"{commit}^"))
    )
    return not (is_elsewhere or was_lost)


def _step(index: SymbolIndex, missing: Missing) -> str:
    if not missing.name:
        names = [f"`{name}`" for name in contents_of(index, missing)]
        return f"Create {missing.file}" + f" with {listed(names, 5)}" * bool(names)
    signature = signature_of(index, missing)
    if missing.existing and signature:
        return f"Make it `{signature}` in {missing.file}:{missing.existing.name_line}"
    if missing.existing:
        return f"Write {missing.described('`')}"
    homes = [s.file for s in index.definitions(missing.name) if s.name == missing.name]
    if home := next(filter(index.is_source, homes), ""):
        return f"Export `{missing.name}`, which {home} defines, from {missing.file}"
    raised = rf"(?i)(raises\w*|throws?\w*)\(\s*(\w+\.)*{re.escape(missing.name)}\b"
    kind = "the exception " if re.search(raised, index.read(missing.test_file)) else ""
    return f"Add {kind}`{signature or missing.name}` to {missing.file}"


def _place(index: SymbolIndex, missing: Missing) -> Frame | None:
    owner = index.outline(missing.file).named(missing.name.rpartition(".")[0])
    if symbol := missing.existing or owner:
        return Frame(symbol.file, symbol.name_line, symbol.short_name)
    lines = len(index.read(missing.file).splitlines())
    return Frame(missing.file, max(1, lines)) if index.sources.exists(missing.file) else None
