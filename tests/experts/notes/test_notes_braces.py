"""Notes on JavaScript, TypeScript, Go, Rust and Java: their anchors, replays and warnings."""

import re

import pytest

from regreen.api import Workspace
from regreen_experts.core.patch import Change, Patch
from regreen_experts.notes.diffs import anchors_of, hunks_of
from regreen_experts.notes.replay import replayed
from regreen_experts.notes.retyped import retyped
from regreen_memory import Note, body_of

FILES = {
    "a.ts": "class A {\n  net(a: number) {\n    return this.#b - a;\n  }\n}\n",
    "a.vue": "<p>é</p>\n<script>\nconst net = (a) => {\n  return b - a;\n};\n</script>\n",
    "a.go": "package a\n\nfunc (c *A) net(a int) int {\n\treturn c.b - a\n}\n",
    "a.rs": "impl A {\n    fn net(&self, a: i32) -> i32 {\n        return self.b - a;\n    }\n}\n",
    "A.java": "class A {\n  int net(int a) {\n    return b - a;\n  }\n\n"
    "  int net() {\n    return net(0);\n  }\n}\n",
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("file", FILES)
def test_a_rejected_solution_stays_with_its_function(project, file, end):
    code = FILES[file].replace("\n", end)
    workspace = Workspace(project.write({file: code.encode()}).root)
    index, patch = workspace.snapshot(), Patch((Change(file, code, code.replace("- a", "+ a")),))
    body, anchors = body_of(hunks=hunks_of(index, patch)), anchors_of(index, patch, applied=False)
    workspace.notes.add(Note(kind="rejected_solution", title="Plus", body=body, anchors=anchors))
    line = code[: code.index("- a")].count("\n") + 1

    def placed(text):
        workspace.buffers[file] = text
        index = workspace.snapshot()
        notes = {s: workspace.notes.at(index, s) for s in index.outline(file).symbols}
        return index, {symbol: own for symbol, own in notes.items() if own}

    commented = re.sub(r"[ \t]+return", rf"// Less.{end}\g<0>", code, count=1)
    index, notes = placed(commented)
    ((symbol, (recalled,)),) = notes.items()
    assert (symbol.name_line, recalled.stale) == (line - 1, False)
    assert replayed(index, recalled.note).changes[0].after == commented.replace("- a", "+ a")
    assert not retyped(index, file, notes)

    index, notes = placed(code.replace("- a", "+a /* why not */"))
    assert [each.line for each in retyped(index, file, notes)] == [line]
