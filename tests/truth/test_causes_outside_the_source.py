"""Whole repairs in which the source's logic is not at fault, so no search may bend it."""

from datetime import date, timedelta

from tests.languages.shops import package
from tests.model_server import ModelServer
from tests.server.workspaces.rows import changed_lines, fix
from tests.truth.test_typos import CART, FIXTURE, TESTS

EXPIRED = date.today() - timedelta(40)
STATE = {
    "shop.py": "SETTINGS = {}\n",
    "test_b.py": "from shop import SETTINGS\n\ndef test_default():\n    assert not SETTINGS\n",
}


def explained(repair, name):
    assert ([cause.name for cause in repair.causes], repair.patch.changes) == ([name], ())
    return repair.causes[0].explanation


def test_the_polluting_test_is_named(project):
    tests = """
        import pytest, shop

        @pytest.mark.parametrize("n", range(20))
        def test_n(n):
            shop.SETTINGS.update({"a": 1} if n == 7 else {})
        """
    repair = fix(project.write(STATE | {"test_a.py": tests}))
    assert explained(repair, "order").endswith("and fails after test_a.py::test_n[7].")


def test_a_file_that_pollutes_as_it_is_imported(project):
    tests = "import shop\nshop.SETTINGS['a'] = 1\n\ndef test_later(): ...\n"
    repair = fix(project.write(STATE | {"test_c.py": tests}))
    assert explained(repair, "order").endswith("and fails once test_c.py is imported.")


def test_state_that_the_users_change_brought_in_is_not_blamed_on_a_test(project):
    tests = "from shop import add\ndef test_a(): add(1)\ndef test_b(): assert add(2) == [2]\n"
    project.write({"shop.py": "add = lambda x: [x]\n", "test_a.py": tests}).commit()
    project.write({"shop.py": "def add(x, to=[]):\n    to.append(x)\n    return to\n"})
    repair = fix(project)
    assert explained(repair, "order").endswith("did no harm before your uncommitted change.")
    assert "your change to shop.py" in repair.causes[0].next_steps[0]


def test_a_test_that_needs_another(project):
    tests = (
        "made = []\ndef test_a(): made.append(1)\ndef test_b(): ...\ndef test_c(): assert made\n"
    )
    repair = fix(project.write({"test_a.py": tests}), "test_a.py::test_c")
    assert explained(repair, "order").endswith("and passes only after test_a.py::test_a.")


def test_a_date_that_has_passed(project):
    source = "from datetime import datetime\nok = lambda day: datetime.now().isoformat() < day\n"
    test = f'from shop import ok\n\ndef test_ok():\n    assert ok("{EXPIRED}")\n'
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}))
    assert f"The date {EXPIRED} in test_shop.py:4" in explained(repair, "clock")


def test_a_date_that_has_passed_under_node(project):
    test = f"""
        import assert from "node:assert";
        import test from "node:test";
        import {{ ok }} from "./shop.js";
        test("ok", () => assert(ok("{EXPIRED}")));
        """
    source = "const NOW = new Date();\nexport const ok = (day) => new Date(day) > NOW;\n"
    manifest = package("node --test", type="module")
    repair = fix(project.write({"package.json": manifest, "shop.js": source, "shop.test.js": test}))
    assert str(EXPIRED) in explained(repair, "clock")


def test_a_typo_in_a_fixture_is_mended_there(project):
    project.write({"shop.py": CART, "conftest.py": FIXTURE, "test_shop.py": TESTS}).commit()
    repair = fix(project.write({"conftest.py": FIXTURE.replace("quantity", "quantiy")}))
    assert "`quantity` became `quantiy` in conftest.py:5" in explained(repair, "test_bug")
    assert [change.after for change in repair.alternatives[0].patch.changes] == [FIXTURE]


def test_a_warning_that_names_its_successor_is_fixed(project):
    source = "import threading\n\ndef idle():\n    return not threading.Event().isSet()\n"
    test = "from shop import idle\n\ndef test_idle():\n    assert idle()\n"
    settings = "[pytest]\nfilterwarnings = error\n"
    repair = fix(project.write({"shop.py": source, "test_shop.py": test, "pytest.ini": settings}))
    assert repair.status == "fixed"
    assert changed_lines(repair) == [("shop.py", "return not threading.Event().is_set()")]


def test_a_new_parameter_reaches_the_model(project):
    source = 'def slug(title):\n    return "-".join(title.split())\n'
    test = 'from shop import slug\n\ndef test_sep():\n    assert slug("a b", sep="_") == "a_b"\n'
    reply = 'def slug(title, sep="-"):\n    return sep.join(title.split())\n'
    with ModelServer(f"```python\n{reply}```") as server:
        flags = {"model": "openai:large", "model_url": server.env["REGREEN_MODEL_URL"]}
        repair = fix(project.write({"shop.py": source, "test_shop.py": test}), **flags)
    assert (repair.causes[0].name, repair.status) == ("missing_code", "fixed")
    assert "slug(title, sep=...)" in str(server.requests[0])
