import pytest

from regreen.api import Workspace
from regreen_experts.core.patch import Change, Patch
from regreen_experts.notes.diffs import anchors_of, hunks_of
from regreen_experts.notes.retyped import retyped
from regreen_memory import Note, body_of

CODE = """\
def price(a, b):
    if a < 0:
        raise ValueError("a")
    if b:
        log(a, b)
        return a + b
    check(a)
    note("#", a)
    return a - b
"""


def warned(project, rejected, typed, accepted=None):
    """The lines that are warned of. Each edit is a pair of old and new text."""
    workspace = Workspace(project.write({"shop.py": CODE}).root)
    index = workspace.snapshot()
    for kind, edit in (("rejected_solution", rejected), ("case", accepted)):
        if edit:
            patch = Patch((Change("shop.py", CODE, CODE.replace(*edit)),))
            body = body_of(hunks=hunks_of(index, patch))
            anchors = anchors_of(index, patch, applied=False)
            workspace.notes.add(Note(kind=kind, title=kind, body=body, anchors=anchors))
    workspace.buffers["shop.py"] = CODE.replace(*typed)
    index = workspace.snapshot()
    placed = {s: workspace.notes.at(index, s) for s in index.outline("shop.py").symbols}
    found = retyped(index, "shop.py", placed)
    return [line for each in found for line in range(each.line, each.end_line + 1)]


PLUS = ("a - b", "a + b")
GUARD = ("    check(a)\n", "    if a:\n        check(a)\n")
DROP = ("    check(a)\n", "")
AFTER_GUARD = ("a + b\n", "a + b\n    check(b)\n")
ADD = ("    check(a)\n", "    check(a)\n    check(b)\n")


@pytest.mark.parametrize(
    ("rejected", "typed", "lines"),
    [
        (PLUS, PLUS, [9]),
        (PLUS, ("    return a - b", "    # why not\n\n    return   a+b  # there"), [11]),
        (PLUS, ('note("#", a)\n    return a - b', "note(\n'#',\na,\n)\n    return a + b"), [12]),
        (("a < 0", "a <= 0"), ("a < 0", "a<=0"), [2]),
        (GUARD, GUARD, [7, 8]),
        (DROP, DROP, [6]),
        (ADD, ADD, [8]),
        (PLUS, ("", ""), []),
        (PLUS, ("a - b", "a * b"), []),
        (PLUS, ("a - b", "a + b + 1"), []),
        (PLUS, ("a - b", "a - b  # return a + b"), []),
        (PLUS, ("    return a - b", "    b = -b\n    return a + b"), []),
        (DROP, ("", ""), []),
        (DROP, ("check(a)", "check(b)"), []),
        (ADD, ("", ""), []),
        (AFTER_GUARD, AFTER_GUARD, [7]),
        (AFTER_GUARD, ("a + b\n", "a + b\n        check(b)\n"), []),
        (GUARD, ("    check(a)\n    note", "    if a:\n        check(a)\n        note"), []),
        (("    check(a)\n", "    check(a)\n" * 2), ("", ""), []),
        (("        return a + b", "    return a + b"), ("", ""), []),
    ],
)
def test_only_the_rejected_change_itself_is_warned_of(project, rejected, typed, lines):
    assert warned(project, rejected, typed) == lines


def test_a_fix_that_was_accepted_later_is_not(project):
    both = (CODE, CODE.replace(*PLUS).replace("a < 0", "a <= 0"))
    assert warned(project, PLUS, both, accepted=both) == []
