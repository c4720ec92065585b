"""Projects as users have them: the warm run must say what a terminal would."""

import pytest

from tests.following import User

SHOP = 'def fee():\n    """\n    >>> fee()\n    5\n    """\n    return 5\n'
TEST = "from shop import fee\n\ndef test_fee():\n    assert fee() == 5\n"
SHAPES = {
    "doctests": {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"},
    "importlib and strict warnings": {
        "pytest.ini": """
            [pytest]
            addopts = --import-mode=importlib -x
            pythonpath = .
            filterwarnings = error
            """,
        "tests/deep/conftest.py": "import pytest\n\n@pytest.fixture\ndef five():\n    return 5\n",
        "tests/deep/test_shop.py": TEST.replace("_fee()", "_fee(five)").replace("5", "five"),
    },
    "another process": {
        "test_shop.py": """
            import subprocess, sys

            def test_fee():
                code = "import shop; assert shop.fee() == 5"
                assert subprocess.run([sys.executable, "-c", code]).returncode == 0
            """
    },
    "a thread that an import starts": {
        "test_shop.py": """
            from concurrent.futures import ThreadPoolExecutor
            import shop

            pool = ThreadPoolExecutor(1)
            pool.submit(int).result()

            def test_fee():
                assert pool.submit(shop.fee).result(5) == 5
            """
    },
    "a file that an import makes": {
        "test_shop.py": """
            import pathlib, shop

            (made := pathlib.Path("made.txt")).write_text("5")

            def test_fee():
                pathlib.Path("left.txt").open("x").close()
                assert str(shop.fee()) == made.read_text()
            """
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_break_and_its_mend_show_at_once(project, shape):
    with User(project.write({"shop.py": SHOP} | SHAPES[shape])) as user:
        assert user.save(rests=True) == []
        assert user.edit("shop.py", "return 5", "return 6") in (["test_fee"], ["shop.fee"])
        assert user.edit("shop.py", "return 6", "return 5") == []


def test_a_module_that_bears_no_second_import_gets_no_false_mark(project):
    test = f"import shop\nassert not hasattr(shop, 'TABLE')\nshop.TABLE = 1\n{TEST}"
    with User(project.write({"shop.py": SHOP, "test_shop.py": test})) as user:
        user.save(rests=True)
        assert user.edit("test_shop.py", "== 5", "== 6") == ["test_fee"]


def test_a_renamed_module_is_gone_from_the_warm_process(project):
    with User(project.write({"shop.py": SHOP, "test_shop.py": TEST})) as user:
        user.save(rests=True)
        (project.root / "shop.py").rename(project.root / "store.py")
        assert user.save() == ["test_shop.py"]
        assert user.edit("test_shop.py", "from shop", "from store") == []
