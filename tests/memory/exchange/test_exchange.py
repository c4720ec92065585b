import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_memory import CAUSE, FIX, Anchor, Note

CASE = {
    "id": "abc123",
    "title": "登录时空指针",
    "environment": {"java": "17"},
    "symptoms": "Login fails.",
    "error_log": "java.lang.NullPointerException\n\tat Login.check(Login.java:42)",
    "root_cause": "The cache returns null.",
    "diagnosis_steps": ["Read the log", "Checked the cache"],
    "fix_suggestion": "Load the user on a miss.",
    "severity": "high",
    "status": "fixed",
    "tags": ["npe", "redis cache"],
    "similar_case_ids": [],
    "created_at": "2026-03-25T10:00:00+00:00",
    "verified": False,
    "hit_count": 3,
    "last_used_at": None,
    "superseded_by": None,
    "unknown": {"a": 1},
}
CASE_MARKDOWN = """\
# 登录时空指针

> case_id: `abc123` | severity: **high** | status: **fixed**

## Environment
- java: 17

## 症状
Login fails.

## Error Log
```
java.lang.NullPointerException
\tat Login.check(Login.java:42)
```

## Root Cause (根因)
The cache returns null.

## Diagnosis Steps
1. Read the log
2. Checked the cache

## 修复建议
Load the user on a miss.

## Tags
`npe`, `redis cache`

---
- created: 2026-03-25T10:00:00+00:00
- verified: false | hit_count: 3 | last_used_at: never
"""
AGENTS = """\
# Repository Guidelines

This is a shop. See [the docs](docs/).

## Layout
- `shop/` holds the code.
- Never edit `shop/generated/` by hand.

## Code style
- Use Decimal for money. Floats lose
  cents.

Never:
- commit secrets

```sh
# Always a comment, never a rule
```

## Lessons learned
### Database
1. SQLite ignores foreign keys unless asked.
"""


@pytest.fixture
def workspace(project):
    return Workspace(project.root)


def bring_in(workspace, name, text):
    path = workspace.root.parent / name
    path.write_bytes(text.encode())
    return workspace.upkeep.bring_in([path])[0]


def as_saved(text):
    return [text, "\ufeff" + text.replace("\n", "\r\n")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("a.json", t) for t in as_saved(json.dumps({"version": 1, "cases": [CASE]}, indent=1))),
        *(("a.md", t) for t in as_saved(CASE_MARKDOWN)),
        ("a.md", CASE_MARKDOWN.replace("Error Log", "ERROR LOG").replace("high", "High")),
    ],
    ids=range(5),
)
def test_debugmind(workspace, name, text):
    (note,) = bring_in(workspace, name, text)
    assert replace(note, body="", path="") == Note(
        id="abc123",
        kind="case",
        title=CASE["title"],
        severity="high",
        tags=("npe", "redis cache"),
        environment={"java": "17"},
        source="DebugMind",
        created=datetime(2026, 3, 25, 10, tzinfo=UTC),
    )
    sections = [note.section(name) for name in ("Symptoms", CAUSE, FIX)]
    assert sections == [CASE["symptoms"], CASE["root_cause"], CASE["fix_suggestion"]]
    assert note.section("Diagnosis") == "1. Read the log\n2. Checked the cache"
    assert note.symptoms[0].message == CASE["error_log"]
    assert workspace.upkeep.usage()["abc123"].hits == 3
    assert bring_in(workspace, "again.md", CASE_MARKDOWN) == []


def test_another_case_with_the_same_id_is_kept(workspace):
    other = json.dumps({"cases": [CASE, CASE | {"title": "Other", "created_at": "2020-01-01"}]})
    assert len(bring_in(workspace, "a.json", other)) == 2
    assert bring_in(workspace, "a.json", other) == []


@pytest.mark.parametrize("text", as_saved(AGENTS), ids=range(2))
def test_rules_and_lessons(workspace, text):
    assert [(note.kind, note.title) for note in bring_in(workspace, "AGENTS.md", text)] == [
        ("constraint", "Never edit `shop/generated/` by hand"),
        ("constraint", "Use Decimal for money"),
        ("constraint", "Never: commit secrets"),
        ("pitfall", "SQLite ignores foreign keys unless asked"),
    ]
    assert bring_in(workspace, "AGENTS.md", AGENTS) == []


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace('"kind": "case"', '"Kind": "CASE"').replace('"notes"', '"Notes"'),
        lambda text: text.replace("2026-03-25T00:00:00Z", "25 March 2026"),
    ],
)
def test_an_export_round_trips(workspace, tmp_path, monkeypatch, respell):
    notes, day = workspace.notes, datetime(2026, 3, 25, tzinfo=UTC)
    anchors = (Anchor("a.py", "f", "0a"),)
    case = notes.add(
        Note(kind="case", title="漢", body="a\n\n## Fix\n\nb", created=day, anchors=anchors)
    )
    guess = notes.add(Note(kind="pitfall", title="Guess", shared=False, confidence=0.3))
    notes.add(Note(kind="constraint", title="Mine", layer="pattern", environment={"os": "mac"}))
    notes.link(guess.id, "fixed_by", case.id)
    notes.verify(guess.id, False)
    notes.memory.hit([case.id])
    exported = workspace.upkeep.export()

    monkeypatch.setenv("REGREEN_HOME", str(tmp_path / "other-home"))
    (tmp_path / "other").mkdir()
    other, text = Workspace(tmp_path / "other"), respell(json.dumps(exported, indent=1))
    assert len(bring_in(other, "export.json", text)) == 3
    assert bring_in(other, "export.json", text) == []
    assert other.upkeep.export() == exported


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            '{"notes": [{"kind": "case", "title": "A"}, {"kind": "idea", "title": "B"}]}',
            "entry 2: kind",
        ),
        ('{"notes": [{"kind": "case", "title": "A", "id": "../a"}]}', "no id"),
        ('{"notes": [7]}', "entry 1"),
        ('{"format": 2, "notes": []}', "upgrade"),
        ('{\n"notes": [', r"a\.json:2: It is not JSON"),
        ('{"name": "package"}', "no list of `notes`"),
        pytest.param("[" * 200_000, "nests too deeply", id="deep"),
    ],
)
def test_a_bad_import_adds_nothing(workspace, text, cause):
    with pytest.raises(RegreenError, match=cause):
        bring_in(workspace, "a.json", text)
    assert workspace.notes.all() == []


def test_digests(workspace, tmp_path):
    for layer in ("project", "expert", "pattern"):
        workspace.notes.add(Note(kind="pitfall", title=f"Of the {layer}", layer=layer))
    for _ in range(2):
        paths = workspace.upkeep.write_digests(tmp_path / "digests")
    assert [path.name for path in paths] == ["PROJECT.md", "EXPERT.md", "PATTERN.md"]
    for path in paths:
        titles = [line for line in path.read_text().split("\n") if line.startswith("###")]
        assert titles == [f"### Of the {path.stem.lower()}"]
    paths[0].write_text("My own")
    with pytest.raises(RegreenError, match="not a digest"):
        workspace.upkeep.write_digests(tmp_path / "digests")
