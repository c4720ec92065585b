"""What each side of a repair is called, and what is shown of the user's change."""

from msgspec.structs import replace

from regreen.api import Workspace, beyond_the_causes, change_behind, offers_of
from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.cause import Cause, RecentChange
from regreen_experts.evidence.results import Frame, Run
from regreen_experts.pipelines.report import Repair

OLD = "".join(f"a{n} = 1\n\n\n\n\n\n" for n in range(9))
NEW = OLD.replace("= 1", "= 2")
CHANGE = RecentChange(
    commit="c", title="c (hunter2-hunter2)", written=Patch((Change("a.py", OLD, NEW),))
)
CAUSE = Cause("changed_behaviour", "", ("t",), places=(Frame("a.py", 25),), change=CHANGE)
UPDATE = Repair("updated", "", Run({}), Patch((Change("test_a.py", "1", "2"),)), side="tests")


def with_source(text):
    patch = Patch((Change("a.py", NEW, text),) if text else ())
    return Repair("doubtful", "", Run({}), patch, causes=(CAUSE,), alternatives=(UPDATE,))


def test_only_an_edit_that_restores_the_old_lines_puts_the_code_back():
    def actions(text):
        return [offer.action for offer in offers_of(with_source(text))]

    assert actions(NEW.replace("a4 = 2", "a4 = 1")) == ["Put the code back", "Update the tests"]
    assert actions(NEW.replace("a4 = 2", "a4 = 2 - 1")) == ["Repair the code", "Update the tests"]
    assert actions("") == ["Update the tests"]


def test_of_a_large_change_only_the_hunk_at_the_cause_is_shown(project, monkeypatch):
    monkeypatch.setenv("CARRIER_TOKEN", "hunter2-hunter2")
    workspace = Workspace(project.write({"a.py": NEW}).root)
    shown = change_behind(workspace, with_source(""))
    assert [line for line in shown.diff.split("\n")[2:] if "=" in line] == ["-a4 = 1", "+a4 = 2"]
    assert shown.title.startswith("What commit c") and "hunter2" not in shown.title
    assert not change_behind(workspace, with_source(OLD)).diff
    assert not change_behind(workspace, replace(with_source(OLD), alternatives=())).title


def test_a_message_does_not_repeat_a_cause():
    causes = (Cause("order", "It fails after `a`.", ("b",)),)
    for message, rest in (("It fails after `a`.", ""), ("No. It fails after `a`. So.", "No. So.")):
        assert beyond_the_causes(Repair("flaky", message, Run({}), causes=causes)) == rest
