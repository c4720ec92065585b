import json
import subprocess
import sys

import pytest

from regreen.cli.app import run

CODE = {
    "pyproject.toml": '[project]\nrequires-python = ">=3.11"\ndependencies = ["httpx>=1", "rich"]',
    "src/shop/cart.py": "class Cart:\n    def total(self):\n        return 1\n",
    "tests/test_cart.py": "def test_total(): ...\n",
}


@pytest.fixture
def regreen(project, monkeypatch, capsys):
    """Runs a command in this process, which saves a second each time."""
    monkeypatch.chdir(project.write(CODE).root)
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")

    def call(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            run(list(arguments))
        out, error = capsys.readouterr()
        assert stopped.value.code == status, error
        return json.loads(out) if "--json" in arguments else out + error

    return call


def add(regreen, title, *options):
    return regreen("memory", "add", "--kind", "Pitfall", "--title", title, *options, "--json")["id"]


def test_the_life_of_a_note(regreen, project):
    old = add(regreen, "Totals skip tax", "--at", "src/shop/cart.py::total", "--tag", "money")
    (found,) = regreen("recall", "Cart.total", "--json")["notes"]
    assert (found["id"], found["kind"], found["stale"]) == (old, "pitfall", False)
    project.write({"src/shop/cart.py": CODE["src/shop/cart.py"].replace("1", "2")})
    assert "Totals skip tax  (stale, score" in regreen("recall", "skip", "tax")
    regreen("memory", "verify", old[:6], "--correct")
    shown = regreen("memory", "show", old, "--json")
    assert (shown["stale"], shown["verified"], shown["tags"]) == (False, True, ["money"])
    assert "src/shop/cart.py::Cart.total" in regreen("memory", "show", old)

    new = add(regreen, "Tax is added at checkout", "--expert", "bugfix")
    regreen("memory", "link", old, "superseded-by", new)
    assert [note["id"] for note in regreen("recall", "tax", "--json")["notes"]] == [new]
    assert [n["id"] for n in regreen("memory", "list", "--layer=expert", "--json")["notes"]] == [
        new
    ]
    assert "superseded" in regreen("memory", "list")
    regreen("memory", "delete", old)
    actions = [event["action"] for event in regreen("memory", "audit", "--json")["events"]]
    assert actions == ["add", "verify correct", "add", "link superseded_by", "delete"]


def test_upkeep(regreen, project):
    project.write({".regreen/notes/old.md": "---\nkind: case\ncreated: 2001-01-01\n---\n# Old\n"})
    for command in ("reverify", "decay"):
        assert [note["id"] for note in regreen("memory", command, "--json")["notes"]] == ["old"]
    assert "decayed" in regreen("memory", "list")
    assert regreen("memory", "rebuild", "--json")["count"] == 1
    project.write({"export.json": regreen("memory", "export")})
    regreen("memory", "delete", "old")
    assert "Added 1 note." in regreen("memory", "import", "export.json")
    assert "All is well." in regreen("memory", "doctor")
    project.write({".regreen/notes/bad.md": "---\nkind: idea\n---\n# Bad\n"})
    assert "bad.md:2: kind" in regreen("memory", "doctor", "--fix", status=1)
    assert "bad.md:2: kind" in regreen("memory", "list", "--json")["warnings"][0]


def test_init_reads_the_project_and_keeps_edits(regreen, project):
    paths = [note["path"] for note in regreen("init", "--json")["notes"]]
    assert [project.read(path).splitlines()[-1] for path in paths] == [
        "Written in Python >=3.11. Depends on `httpx` and `rich`.",
        "Source: `src/shop/`. Tests: `tests/`.",
        "Run `python -m pytest`.",
    ]
    project.write({paths[2]: project.read(paths[2]).replace("python -m pytest", "tox")})
    assert regreen("init", "--json")["notes"] == []
    assert "tox" in project.read(paths[2])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("recall", "Say what to recall"),
        ("recall --log missing.txt", "Can't read missing.txt"),
        ("recall x --top-k 0", "--top-k"),
        ("memory add --kind idea --title T", "one of case, rejected_solution"),
        ("memory add --kind case --title=", "needs a title"),
        ("memory add --kind case --title T --layer expert", "--expert NAME"),
        ("memory add --kind case --title T --at nothing.py::f", "no such file"),
        ("memory add --kind case --title T --at ..", "outside the project"),
        ("memory add --kind case --title T --at src/shop/cart.py::Cart.totl", "mean Cart.total"),
        ("memory show nothing", "No note has the id"),
        ("memory verify a", "either --correct or --wrong"),
        ("memory import missing.json", "Can't read missing.json"),
    ],
)
def test_wrong_use_is_named_and_writes_nothing(regreen, project, command, cause):
    assert cause in regreen(*command.split(), "--json", status=2)["message"]
    assert not (project.root / ".regreen").exists()


def test_a_notes_text_stays_text(regreen):
    id = add(regreen, "EPIPE [bold]\x1b]0;title\x07", "--body", "\x1b[2Jgone")
    for shown in (
        regreen("recall", "EPIPE"),
        regreen("memory", "show", id),
        regreen("memory", "audit"),
    ):
        assert "[bold]" in shown and "\x1b" not in shown


def test_the_settings_turn_recall_off(regreen, project):
    add(regreen, "EPIPE")
    project.write({".regreen/config.yaml": b"\xef\xbb\xbfMemory:\r\n  Recall: Off\r\n"})
    reply = regreen("recall", "EPIPE", "--json")
    assert reply["notes"] == [] and "turned off" in reply["warnings"][0]
    project.write({".regreen/config.yaml": "memory: {embedder: bert}"})
    assert "ollama:NAME" in regreen("recall", "EPIPE", status=2)


def test_a_log_is_recalled_by_another_process(project):
    log = "FAILED tests/test_db.py::test_open - OperationalError: database is locked\r\n"
    project.write({"pytest.ini": "", "a.log": b"\xef\xbb\xbf" + log.encode()})
    added = project.json(
        "memory", "add", "--kind", "case", "--title", "Two writers", "--log", "a.log"
    )
    reply = project.json("recall", "--log", "a.log")
    assert ([note["id"] for note in reply["notes"]], reply["warnings"]) == ([added["id"]], [])


def test_with_no_notes_nothing_heavy_is_loaded_or_written(project, private_home):
    script = (
        "import sys, pathlib; from regreen.api import Workspace\n"
        "assert Workspace(pathlib.Path()).notes.recall('anything', wait=True) == []\n"
        "print({'chromadb', 'numpy', 'onnxruntime', 'huggingface_hub', 'yaml'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=project.root, capture_output=True, text=True
    )
    assert done.stdout.strip() == "set()", done.stderr
    assert not [*project.root.iterdir(), *private_home.iterdir()]
