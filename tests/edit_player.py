"""Plays a user's random edits through the protocol, and compares the marks with a cold pytest."""

import ast
import asyncio
import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from lsprotocol import types

from regreen_experts.core.sources import split_lines
from tests.server.lsp.editor import Editor

TIMEOUT = 15
"""Seconds for one test, since an edit may make a loop endless."""
PLUGIN = f"""
import json, os, signal, pytest

failed = set()

def pytest_runtest_logreport(report):
    if report.failed:
        failed.add(report.nodeid)

pytest_collectreport = pytest_runtest_logreport

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    if hasattr(signal, "alarm"):
        signal.signal(signal.SIGALRM, lambda *_: pytest.fail("It hung."))
        signal.alarm({TIMEOUT})
    try:
        return (yield)
    finally:
        getattr(signal, "alarm", int)(0)

def pytest_sessionfinish():
    with open(os.environ["FAILED"], "w") as file:
        json.dump(sorted(failed), file)
"""
FIXTURE = """

import pytest

@pytest.fixture(autouse=True)
def played_{0}(request):
    assert sum(request.node.name.encode()) % 53 != {0} % 53
"""
DATA_TEST = """from pathlib import Path

def test_played_data():
    assert Path(__file__).with_name("played.txt").read_text().strip().isdigit()
"""
SWAPS = {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Is: ast.IsNot}
SWAPS |= {new: old for old, new in SWAPS.items()}


class Edits:
    """Each kind gives `{file: its new text, or None to delete it}`, or nothing if it can't."""

    KINDS = (
        *["body"] * 6,
        *("module_level", "signature", "comment", "syntax_error", "conftest", "data"),
        *("test_body", "new_test", "rename_tests", "delete_tests"),
    )

    def __init__(self, project, sources, chance):
        self.project, self.sources, self.chance = project, sources, chance
        self.folder = min((Path(file).parent for file in self.test_files()), key=lambda f: f.parts)

    def test_files(self):
        found = self.project.root.rglob("test_*.py")
        return sorted(path.relative_to(self.project.root).as_posix() for path in found)

    def beside_tests(self, name):
        return Path(self.folder, name).as_posix()

    def body(self, files=None):
        def inside(tree):
            return [node for f in functions(tree) for part in f.body for node in ast.walk(part)]

        return self._changed(files or self.sources, inside, wrong)

    def test_body(self):
        return self.body(self.test_files())

    def module_level(self):
        def outside(tree):
            assigned = (each for each in tree.body if isinstance(each, ast.Assign | ast.AnnAssign))
            return [node for each in assigned if each.value for node in ast.walk(each.value)]

        return self._changed(self.sources, outside, wrong)

    def signature(self):
        def arguments(tree):
            return [each for f in functions(tree) for each in f.args.args[-1:]]

        return self._changed(self.sources, arguments, lambda n: f"more, {ast.unparse(n)}")

    def syntax_error(self):
        def returns(tree):
            return [node for node in ast.walk(tree) if isinstance(node, ast.Return | ast.Assert)]

        return self._changed([*self.sources, *self.test_files()[:2]], returns, lambda n: "if (")

    def comment(self):
        file = self.chance.choice(self.sources)
        return {file: "# A remark.\n" + self.project.read(file)}

    def conftest(self):
        file = self.beside_tests("conftest.py")
        before = self.project.read(file) if (self.project.root / file).exists() else ""
        return {file: before + FIXTURE.format(self.chance.randrange(10_000))}

    def data(self):
        return {self.beside_tests("played.txt"): self.chance.choice(["1", "2", "one", "two"])}

    def new_test(self):
        text = "import pytest\n@pytest.mark.parametrize('n', {})\ndef test_new(n):\n    assert n\n"
        cases = self.chance.sample(range(-1, 2), 2)
        return {self.beside_tests(f"test_new_{self.chance.randrange(2)}.py"): text.format(cases)}

    def rename_tests(self):
        file = self.chance.choice(self.test_files())
        return {file: None, file.replace(".py", "_moved.py"): self.project.read(file)}

    def delete_tests(self):
        return {self.chance.choice(files): None} if (files := self.test_files())[2:] else {}

    def _changed(self, files, nodes_of, new_text):
        text = self.project.read(file := self.chance.choice(files))
        try:
            nodes = nodes_of(ast.parse(text))
        except SyntaxError:
            return {}
        self.chance.shuffle(nodes)
        for node in nodes:
            if (new := new_text(node)) and node.lineno == node.end_lineno:
                lines = split_lines(text)
                line = lines[node.lineno - 1].encode()
                line = line[: node.col_offset] + new.encode() + line[node.end_col_offset :]
                lines[node.lineno - 1] = line.decode()
                return {file: "".join(lines)}
        return {}


def functions(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def wrong(node):
    match node:
        case ast.Compare(left, [operator], others) if type(operator) in SWAPS:
            return f"({ast.unparse(ast.Compare(left, [SWAPS[type(operator)]()], others))})"
        case ast.Constant(bool() as value):
            return repr(not value)
        case ast.Constant(int() as value):
            return repr(value + 1)
        case ast.Return(ast.expr()):
            return "return None"
    return None


class Player:
    def __init__(self, project, sources, python, seed):
        self.project, self.python, self.chance = project, python, random.Random(seed)
        self.edits = Edits(project, sources, self.chance)
        self.undo, self.played, self.editor = [], 0, None
        data = {"played.txt": "1", "test_played_data.py": DATA_TEST}
        project.write({self.edits.beside_tests(name): text for name, text in data.items()})
        project.commit()

    async def play(self, edits):
        """Gives a record of each rest: the steps before it, and the marks that are not true."""
        try:
            await self._start()
            while self.played < edits:
                steps = [await self._step() for _ in range(self.chance.randint(1, 6))]
                cold = await self._pytest(in_a_copy=True)
                yield await self._compare(steps, cold)
                if self.chance.random() < 0.2:
                    await self._start(saves=False)
                    yield await self._compare(["reload at rest"], cold)
                    self._save_any()
        finally:
            await self.editor.close()

    async def _start(self, *, saves=True):
        if self.editor:
            await self.editor.close()
        settings = {".": {"testOnSave": True, "testTimeout": TIMEOUT}}
        self.editor = await Editor(self.project.root, "utf-16").start(
            plugin=True, settings=settings
        )
        if saves:
            self._save_any()

    def _save_any(self):
        """Nothing runs after a start until the user saves."""
        self.editor.open(file := self.edits.sources[0])
        self.editor.save(file)

    async def _step(self):
        await asyncio.sleep(self.chance.choice([0, 0, 0.02, 0.1, 0.5]))
        if (luck := self.chance.random()) < 0.07:
            named = self.chance.sample(self.edits.test_files(), self.chance.randint(0, 1))
            await self._pytest(*named)
            return f"pytest {' '.join(named)}"
        if luck < 0.1:
            await self._start()
            return "reload"
        if self.chance.random() < len(self.undo) / 4:
            kind, texts = "undo", self.undo.pop()
        else:
            while not (texts := getattr(self.edits, kind := self.chance.choice(Edits.KINDS))()):
                pass
            exists = {file: (self.project.root / file).exists() for file in texts}
            self.undo.append({f: self.project.read(f) if exists[f] else None for f in texts})
        self.played += 1
        is_typed = self.chance.random() < 0.75
        for file, text in texts.items():
            self._write(file, text, is_typed)
        return f"{kind} {' '.join(texts)}{'' if is_typed else ' (by another program)'}"

    def _write(self, file, text, is_typed):
        editor, path = self.editor, self.project.root / file
        if text is None:
            path.unlink()
            if is_typed and file in editor.texts:
                editor.shut(file)
            return
        if is_typed and path.exists() and file.endswith(".py") and file not in editor.texts:
            editor.open(file)
        if not is_typed or file not in editor.texts:
            path.write_bytes(text.encode())
        if file in editor.texts:
            editor.type(file, editor.texts[file], text)
        if is_typed:
            editor.save(file) if file in editor.texts else self._tell_of_save(file)

    def _tell_of_save(self, file):
        document = types.TextDocumentIdentifier(self.editor.uri(file))
        self.editor.client.text_document_did_save(types.DidSaveTextDocumentParams(document))

    async def _pytest(self, *named, in_a_copy=False):
        """The ids that fail. In the project itself it is the user's run in a terminal."""
        with tempfile.TemporaryDirectory() as scratch:
            root, failed = self.project.root, Path(scratch, "failed.json")
            Path(scratch, "played_plugin.py").write_text(PLUGIN)
            command = [self.python, "-B", "-m", "pytest", "-p", "played_plugin", "--tb=no", *named]
            if in_a_copy:
                left_out = shutil.ignore_patterns(".git", ".pytest_cache", "__pycache__")
                root = shutil.copytree(root, Path(scratch, root.name), ignore=left_out)
                command.append("--continue-on-collection-errors")
            env = os.environ | {"PYTHONPATH": scratch, "FAILED": str(failed)}
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            await asyncio.to_thread(
                subprocess.run, command, cwd=root, env=env, timeout=600, **quiet
            )
            return ids(json.loads(failed.read_text()) if failed.exists() else ["."])

    async def _compare(self, steps, cold):
        editor = self.editor
        # No message says that a change on disk has been noticed, so a difference gets some time.
        for seconds in (0, 0.5, 1, 3):
            await asyncio.sleep(seconds)
            await editor.at_rest(600)
            if ids(editor.marked) == cold and editor.status.failing == len(editor.marked):
                break
        else:
            # A test that fails only at times says nothing about the marks.
            unsure = cold ^ await self._pytest(in_a_copy=True)
            cold = (cold - unsure) | (unsure & ids(editor.marked))
        false = ids(editor.marked) - cold
        marks = (each for own in editor.client.diagnostics.values() for each in own)
        return {
            "edits": self.played,
            "steps": steps,
            "failing": len(cold),
            "missing": sorted(cold - ids(editor.marked)),
            "false": sorted(false),
            "said": [each.message for each in marks if false & ids(each.data.get("tests", ()))][:3],
            "miscounted": editor.status.failing != len(editor.marked),
            "messages": editor.messages,
        }


def ids(tests):
    """What stops a whole folder has several names."""
    return {test if "." in test.strip(".") else "." for test in tests}
