"""Properties of one patch after another."""

from functools import reduce
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from tests.properties import quick

texts = st.lists(st.sampled_from(["a\n", "b\r\n", "名😀\n", "\n", "\r", "\f", "c"]), max_size=5)
versions = st.dictionaries(st.sampled_from(["a.py", "b.py", "c/d.py"]), texts.map("".join))


def sources_of(files):
    return Sources(Path("nowhere"), files)


def patch_to(sources, files):
    changes = (Change(file, sources.buffers.get(file), files[file]) for file in sorted(files))
    return Patch(tuple(change for change in changes if change.before != change.after))


def in_turn(sources, steps):
    """The patch of each step, made on the result of the one before, and the last result."""
    patches = []
    for files in steps:
        patches.append(patch_to(sources, files))
        sources = patches[-1].laid_over(sources)
    return patches, sources


@quick
@given(versions, st.lists(versions, min_size=1, max_size=4))
def test_patches_in_a_row_are_the_patch_from_the_first_version_to_the_last(files, steps):
    first = sources_of(files)
    patches, last = in_turn(first, steps)
    whole = reduce(Patch.then, patches)
    assert whole == patch_to(first, last.buffers)
    assert whole.outdated_files(first) == []
    assert whole.laid_over(first).buffers == last.buffers


@quick
@given(versions, st.tuples(versions, versions, versions))
def test_the_grouping_does_not_matter(files, steps):
    (a, b, c), _ = in_turn(sources_of(files), steps)
    assert a.then(b).then(c) == a.then(b.then(c))
    assert a.then(Patch()) == Patch().then(a) == a


@quick
@given(versions, versions)
def test_a_patch_and_its_reverse_cancel_out(files, step):
    patches, _ = in_turn(sources_of(files), [{f: step[f] for f in step if f in files}, files])
    assert reduce(Patch.then, patches) == Patch()


@quick
@given(versions, versions)
def test_a_patch_is_made_again_from_its_edits(files, step):
    sources = sources_of(files)
    # A new file with no text has no edit.
    patch = patch_to(sources, {file: text for file, text in step.items() if text or file in files})
    assert Patch.of(sources, patch.edits()) == patch
