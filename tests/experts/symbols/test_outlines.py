import random
import subprocess

import pytest
from msgspec import msgpack

from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex, outlines
from regreen_experts.symbols.indexer import command_for, fill
from regreen_experts.symbols.outlines import Outlines
from regreen_experts.symbols.text_cache import TextCache

FILES = {f"part_{n}.py": f"import os\n\ndef work_{n}(): ..." for n in range(60)} | {
    "lib.rs": "fn one() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn it() {}\n}",
    "a.test.js": "describe('cart', () => { it('adds', () => {}) })",
}


@pytest.fixture
def stored(project, tmp_path):
    project.write(FILES)
    return tmp_path / "cache" / "outlines"


@pytest.fixture
def parsed(monkeypatch):
    files, real = [], outlines.outline_of
    monkeypatch.setattr(outlines, "outline_of", lambda *a: files.append(a[1]) or real(*a))
    return files


def read_all(project, path=None, buffers=None):
    index = SymbolIndex(Sources(project.root, buffers), Outlines(path))
    return {file: index.outline(file) for file in index.files}


def test_another_process_parses_only_what_changed_since_the_indexer_ran(project, stored, parsed):
    project.write({"msgspec.py": "raise SystemExit('the project was imported')"})
    command = command_for(SymbolIndex(Sources(project.root), Outlines(stored)))
    subprocess.run(command, cwd=project.root, check=True)
    project.write({"part_1.py": "import re\n\ndef work_9(): ..."})
    found = read_all(project, stored, {"part_2.py": "def typed(): ..."})
    assert parsed == ["part_1.py", "part_2.py"]
    assert found == read_all(project, None, {"part_2.py": "def typed(): ..."})


def test_an_index_that_is_in_use_takes_up_what_was_stored_meanwhile(project, stored, parsed):
    index = SymbolIndex(Sources(project.root), Outlines(stored))
    index.outline("part_0.py")
    fill(project.root, stored)
    parsed.clear()
    assert [symbol.file for symbol in index.definitions("work_7")] == ["part_7.py"]
    assert parsed == []


def test_a_small_project_needs_no_indexer(project, tmp_path):
    index = SymbolIndex(Sources(project.write({"a.py": ""}).root), Outlines(tmp_path / "o"))
    assert command_for(index) is None


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"", lambda data: b"\x01"])
def test_a_damaged_cache_is_rebuilt(project, stored, damage):
    count = fill(project.root, stored)
    whole = stored.read_bytes()
    stored.write_bytes(damage(whole))
    assert fill(project.root, stored) == count
    assert stored.read_bytes() == whole


def test_a_cache_from_another_parser_is_not_used(project, stored, parsed):
    fill(project.root, stored)
    stored.write_bytes(msgpack.encode(msgpack.decode(stored.read_bytes()) | {"parser": b"older"}))
    parsed.clear()
    fill(project.root, stored)
    assert len(parsed) == len(FILES)


def test_a_cache_that_cannot_be_written_is_done_without(project, stored):
    assert fill(project.root, project.root / "part_0.py" / "outlines") == fill(project.root, stored)


def test_recent_keeps_one_version_of_a_file_and_stays_within_its_size():
    chance, recent = random.Random(2), TextCache(lambda file, text: [file, text], 100)
    for _ in range(500):
        file, text = chance.choice("abcdef"), chance.choice("xy") * chance.choice([0, 9, 40, 150])
        found = recent(file, text)
        assert found == [file, text] and recent(file, text) is found
        sizes = [len(text) for text, _ in recent._kept.values()]
        assert sum(sizes) <= 100 or len(sizes) == 1
    first = recent("a", "x")
    for number in range(200):
        recent("b", str(number))
    assert recent("a", "x") is first
