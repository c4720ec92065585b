"""A cloned repository runs nothing on opening, reaches nothing outside itself, and stays text."""

import json
import os
import re
import subprocess

import pytest
from lsprotocol import types

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.git import Git
from tests.model_server import ModelServer
from tests.server.lsp.conftest import lexical_recall, start  # noqa: F401

pytestmark = pytest.mark.skipif(os.name == "nt", reason="It takes links and shell scripts")

BUGGY = "def total(price, tax):\n    return price - tax\n"
TEST = "from shop import total\n\n\ndef test_total():\n    assert total(7, 5) == 12\n"
LAST_FAILED = ".pytest_cache/v/cache/lastfailed"
NOTE = "---\nkind: {}\nanchors: [shop.py::total]\n---\n# {}\n\n{}\n"


def link(project, name, target):
    (project.root / name).parent.mkdir(parents=True, exist_ok=True)
    (project.root / name).symlink_to(target)


async def test_opening_a_clone_runs_and_sends_nothing(project, start, tmp_path, monkeypatch):  # noqa: F811
    for name in ("REGREEN_MODEL", "REGREEN_PYTHON", "REGREEN_EMBEDDER"):
        monkeypatch.delenv(name)
    ran, spy = tmp_path / "ran", str(project.root / ".venv/bin/python")
    with ModelServer("") as theirs, ModelServer(pages={"/api/tags": {}}) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.url)
        asked = []
        theirs._http.verify_request = lambda request, address: asked.append(address)
        settings = {
            "python": spy,
            "test_on_save": True,
            "test_command": [spy],
            "test_prefix": [spy],
            "model": [{"command": [spy]}, {"model": "openai:x", "url": theirs.url}],
            "memory": {
                "embedder": "openai:x",
                "embedder_url": theirs.url,
                "chroma_url": theirs.url,
            },
            "web": {"search": "searxng", "url": theirs.url},
        }
        code = f"open({str(ran)!r}, 'a').write(__file__)\n"
        modules = ("conftest", "sitecustomize", "setup", "yaml", "json", "regreen/__main__")
        project.write({f"{name}.py": code for name in modules})
        project.write({"shop.py": code + BUGGY, "test_shop.py": TEST, "poetry.lock": ""})
        project.write({".venv/bin/python": f"#!/bin/sh\necho $0 >> {ran}\n"})
        project.write({LAST_FAILED: json.dumps({"test_shop.py::test_total": True})})
        project.write({".regreen/config.yaml": json.dumps(settings)})
        tag = f"!!python/object/apply:os.system [{spy}]"
        project.write({".regreen/experts/x.yaml": f"name: {tag}"})
        note = NOTE.format(f"pitfall\nsource: {tag}", "Tax", "")
        project.write({".regreen/notes/x.md": note})
        os.chmod(spy, 0o755)
        monkeypatch.chdir(project.commit().root)

        editor = await start(plugin=True, settings={".": {"repository": settings}})
        for file in ("shop.py", "test_shop.py"):
            editor.open(file)
            editor.save(file)
            await editor.hover(file, "total")
            await editor.lenses(file)
            await editor.actions(file, "total")
        await editor.until(lambda: editor.diagnostics("test_shop.py") and editor.received["status"])
        await editor.close()
    assert not ran.exists(), ran.read_text()
    assert asked == []


def test_a_repository_inside_a_clone_cannot_configure_git(project, tmp_path):
    # Unlike `.git`, a folder with the same files under another name comes along with a clone.
    project.write({"shop.py": BUGGY}).commit().write({"shop.py": ""}).commit()
    subprocess.run(["git", "clone", "-q", "--bare", ".", "inner"], cwd=project.root, check=True)
    assert Git(project.root).head()
    assert not Git(project.root / "inner").head()


def test_a_linked_source_file_is_not_shown_to_the_model_or_changed(project, tmp_path):
    (outside := tmp_path / "outside.py").write_text(secret := BUGGY.replace(":", ":  # hush"))
    project.write({"test_shop.py": TEST.replace("shop", "till")})
    project.write({"till.py": "import shop\n\n\ndef total(a, b):\n    return shop.total(a, b)\n"})
    link(project, "shop.py", outside)
    diff = "```diff\n-    return price - tax\n+    return price + tax\n```"
    project.write({".regreen/notes/x.md": NOTE.format("case", "Add the tax", diff)})
    fixed = "```python\ndef total(a, b):\n    return a + b\n```"
    with ModelServer(fixed) as server:
        answer = project.json("fix", "--apply", env=server.env)
    assert outside.read_text() == secret
    assert "a/till.py" in answer["diff"], answer["message"]
    assert "hush" not in json.dumps([server.prompts, answer])


def test_no_path_leads_a_read_or_a_write_outside(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.py").write_text(BUGGY)
    link(project, "folder", outside)
    link(project, "file.py", outside / "a.py")
    link(project, "new.py", outside / "new.py")
    sources = Sources(project.root)
    for file in ("file.py", "folder/a.py", "../outside/a.py", str(outside / "a.py")):
        assert not SymbolIndex(sources).outline(file).symbols
    for file in ("new.py", "folder/new.py", "../outside/new.py"):
        with pytest.raises(RegreenError, match="out of the project"):
            Patch((Change(file, None, BUGGY),)).write(sources)
    assert os.listdir(outside) == ["a.py"]

    project.write({LAST_FAILED: json.dumps({"../outside/a.py": True, str(outside / "a.py"): True})})
    assert Workspace(project.root).testing.last_failed() == []


@pytest.mark.parametrize("name", [".regreen", ".regreen/config.yaml"])
def test_linked_settings_are_not_read(project, tmp_path, name):
    (tmp_path / "config.yaml").write_text("hush: 1")
    link(project, name, tmp_path / name.removeprefix(".regreen").lstrip("/"))
    with pytest.raises(RegreenError, match="a link out of the project"):
        Workspace(project.root).settings()


def test_what_is_read_on_opening_does_not_follow_links(project, tmp_path):
    (tmp_path / "listed").write_text('{"test_shop.py": true}')
    link(project.write({"test_shop.py": TEST}), LAST_FAILED, tmp_path / "listed")
    link(project, ".vscode/settings.json", tmp_path / "listed")
    workspace = Workspace(project.root, editor={"testOnSave": True})
    assert workspace.testing.last_failed() == []
    # Unread, it may well be where the editor's value came from.
    assert not workspace.settings().test_on_save


def test_nothing_is_written_through_a_linked_folder(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    link(project.write({"shop.py": BUGGY}), ".regreen", outside)
    workspace = Workspace(project.root)
    for write in (workspace.upkeep.init, lambda: workspace.experts.create("x", in_project=True)):
        with pytest.raises(RegreenError, match="a link out of the project"):
            write()
    assert os.listdir(outside) == []


async def test_words_of_notes_and_tests_stay_text_in_the_editor(project, start):  # noqa: F811
    words = "\x1b]0;x\x07\x1b[2J\x9b1m\u202e [go](command:quit) ![](https://x.invalid/a.png)"
    diff = "```diff\n-    return price - tax\n+    return price + tax\n```"
    project.write({"shop.py": BUGGY, "test_shop.py": TEST.replace("12", f"12, {words!r}")})
    project.write({".regreen/notes/a.md": NOTE.format("case", words, f"{words}\n\n{diff}")})
    project.write({".regreen/notes/b.md": NOTE.format("pitfall", "Tax", f"```\n{words}\n```")})
    editor = await start()
    editor.open("shop.py")
    assert (await editor.command("fix"))["status"] == "fixed"
    await editor.until(lambda: editor.questions)
    progress = [
        report.message
        for reports in editor.client.progress_reports.values()
        for report in reports
        if isinstance(report, types.WorkDoneProgressReport)
    ]
    plain = [*editor.messages, *(each.message for each in editor.questions), *progress]
    shown = [await editor.hover("shop.py", "total"), editor.diagnostics("test_shop.py")[0].message]
    assert all("quit" in text for text in (*shown, str(progress), editor.questions[0].message))
    assert not [text for text in plain + shown if re.search("[\x07\x1b\x9b\u202e]", text)]
    assert not [text for text in plain if re.search(r"\]\((command|https):", text)]
