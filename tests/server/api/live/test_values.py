"""The values beside a failure, and the line of the edit that broke it."""

from tests.following import User


def at(shown, file, line, side="failing"):
    [own] = (own for own in shown.lines if (own.file, own.line) == (file, line))
    return {value.name: value.full for value in getattr(own, side)}


def test_the_edited_line_and_the_assertion_stand_beside_a_passing_run(user):
    assert user.edit("shop.py", "net > 100", "net > 1") == ["test_small"]
    shown = user.shown["test_small"]
    assert at(shown, "test_total.py", 5) == {"prices": "[1, 2]"}
    assert at(shown, "shop.py", 10) == {"net": "3"}
    assert at(shown, "shop.py", 10, "passing") == {"net": "200"}
    assert shown.passing_test == "test_total.py::test_large"
    assert user.broke == {"test_small": ("shop.py", 10)}


def test_of_two_edits_only_the_one_that_broke_the_test_is_named(user):
    user.project.commit()
    text = user.project.read("shop.py").replace("net + fee()", "net - fee()")
    both = {"shop.py": text.replace("return FEE", "return int(FEE)").encode()}
    assert user.save(both) == ["test_small"]
    assert user.broke == {}
    user.save(rests=True)
    assert user.broke == {"test_small": ("shop.py", 12)}


def test_code_is_not_blamed_when_data_has_changed_too(user):
    text = user.project.read("shop.py").replace("name.title()", "name.strip().title()")
    assert user.save({"shop.py": text.encode(), "rate.json": "4"}, rests=True) == ["test_rate"]
    assert user.broke == {}


def test_values_hold_no_secret_and_run_no_property(project):
    secret = "kq7Lm2-" + "vB9xTz41pW"
    files = {
        ".env": f"SHOP_TOKEN={secret}\n",
        "shop.py": """
            import pathlib

            class Client:
                def __init__(self):
                    self.header = pathlib.Path(".env").read_text().partition("=")[2].strip()

                @property
                def size(self):
                    pathlib.Path("asked").open("x")
                    return 1

            def ask(client):
                return len([client.header, client.size, client])
            """,
        "test_shop.py": "from shop import *\n\ndef test_ask():\n    assert ask(Client()) == 3\n",
    }
    with User(project.write(files)) as user:
        user.save()
        assert user.edit("shop.py", "client])", "client]) + 1") == ["test_ask"]
        values = at(user.shown["test_ask"], "shop.py", 13)
    assert list(values) == ["client.header", "client", "return"]
    assert values["client"].startswith("Client(header=")
    assert values["return"] == "4"
    assert secret[:8] not in repr(user.shown)
