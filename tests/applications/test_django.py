"""Django, with pytest-django and with only `manage.py test`."""

import subprocess

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from tests.applications.parts import PYTHON, free_port, workspace
from tests.server.workspaces.rows import assert_fixed, contents, left_running

pytestmark = pytest.mark.usefixtures("real_parts")

SQLITE = {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}
MANAGE = """
    import os, sys

    if __name__ == "__main__":
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
        from django.core.management import execute_from_command_line

        execute_from_command_line(sys.argv)
    """
MODELS = """
    from django.db import models

    class Order(models.Model):
        price = models.IntegerField()
        tax = models.IntegerField()

        def total(self):
            return self.price - self.tax
    """
MIGRATION = """
    from django.db import migrations, models

    def seed(apps, editor):
        with open(LOG, "a") as log:
            log.write(".")
        apps.get_model("shop", "Order").objects.create(price=3, tax=0)

    class Migration(migrations.Migration):
        operations = [
            migrations.CreateModel("Order", [
                ("id", models.AutoField(primary_key=True)),
                ("price", models.IntegerField()),
                ("tax", models.IntegerField()),
            ]),
            migrations.RunPython(seed),
        ]
    """
TESTS = """
    from django.test import TestCase, TransactionTestCase
    from shop.models import Order

    class Orders(TestCase):
        def test_total(self):
            Order.objects.create(price=7, tax=5)
            self.assertEqual(Order.objects.get(price=7).total(), 12)

        def test_seeded(self):
            self.assertEqual(Order.objects.get().total(), 3)

    class Flushing(TransactionTestCase):
        def test_it_empties_every_table(self):
            Order.objects.create(price=1, tax=0)
    """


def on_server(port):
    place = {"HOST": "127.0.0.1", "PORT": port, "USER": "shop", "NAME": "shop"}
    return {"ENGINE": "django.db.backends.postgresql", **place}


def write_site(project, log, database, runner):
    settings = f"SECRET_KEY = 'x'\nINSTALLED_APPS = ['shop']\nDATABASES = {{'default': {database}}}"
    project.write({"manage.py": MANAGE, "settings.py": settings, "shop/models.py": MODELS})
    project.write(
        {"shop/__init__.py": "", "shop/migrations/__init__.py": "", "shop/tests.py": TESTS}
    )
    project.write({"shop/migrations/0001_initial.py": MIGRATION.replace("LOG", repr(str(log)))})
    if runner == "pytest":
        ini = "addopts = -p pytest_django.plugin\npython_files = tests.py"
        project.write({"pytest.ini": f"[pytest]\nDJANGO_SETTINGS_MODULE = settings\n{ini}"})
    return project


@pytest.mark.parametrize(
    ("runner", "engine"),
    [("pytest", "sqlite"), ("manage.py", "sqlite"), ("manage.py", "postgres")],
)
def test_it_is_fixed_with_one_migration_and_nothing_left(
    project, tmp_path, request, runner, engine
):
    server = request.getfixturevalue("postgres") if engine == "postgres" else None
    write_site(project, tmp_path / "log", on_server(server.port) if server else SQLITE, runner)
    if server:
        server.ask("CREATE DATABASE test_shop")
    before = contents(project.root), server and server.databases()
    allowed = {"allow_services": bool(server), "allow_writes": [str(tmp_path / "log")]}
    repair = workspace(project, **allowed).repairs.fix(Job())
    assert_fixed(repair, "shop/models.py", "return self.price + self.tax")
    assert repair.fixed_tests == ("shop/tests.py::Orders::test_total",)
    assert repair.evidence == "1 failing test now passes, the other 2 still pass."
    assert (tmp_path / "log").read_text() == "."
    assert (contents(project.root), server and server.databases()) == before
    assert left_running() == []


@pytest.mark.parametrize(
    ("runner", "engine"),
    [
        ("pytest", "sqlite"),
        ("manage.py", "sqlite"),
        ("pytest", "postgres"),
        ("manage.py", "postgres"),
    ],
)
def test_a_kept_database_is_only_cloned(project, tmp_path, request, runner, engine):
    server = request.getfixturevalue("postgres") if engine == "postgres" else None
    name = f"kept_{runner[:2]}" if server else str(tmp_path / "kept.sqlite3")
    database = (on_server(server.port) if server else SQLITE) | {"TEST": {"NAME": name}}
    write_site(project, tmp_path / "log", database, runner)
    # The user's own run makes the database, and leaves the row that the migration seeds.
    theirs = [PYTHON, "manage.py", "test", "--keepdb", "shop.tests.Orders.test_seeded"]
    subprocess.run(theirs, cwd=project.root, check=True, capture_output=True)

    def state():
        if server:
            return server.databases(), server.ask("SELECT price FROM shop_order", name)
        return (tmp_path / "kept.sqlite3").read_bytes()

    before = state()
    keeping = {"pytest_args": "--reuse-db"} if runner == "pytest" else {"test_args": "--keepdb"}
    repair = workspace(project, allow_services=bool(server), **keeping).repairs.fix(Job())
    assert_fixed(repair, "shop/models.py", "return self.price + self.tax")
    assert state() == before
    assert (tmp_path / "log").read_text() == ".", "It was migrated anew, and not cloned."


@pytest.mark.parametrize("runner", ["pytest", "manage.py"])
def test_a_fault_in_a_model_file_is_a_failure_with_a_place(project, tmp_path, runner):
    write_site(project, tmp_path / "log", SQLITE, runner)
    project.write({"shop/models.py": MODELS.replace("tax = models.Integer", "tax = models.Integr")})
    (failure,) = workspace(project).repairs.run_tests(Job()).failures
    assert (failure.exception, failure.phase) == ("AttributeError", "collect")
    assert (failure.frames[-1].file, failure.frames[-1].line) == ("shop/models.py", 5)


def test_a_changed_migration_is_tested_on_a_new_database(project, tmp_path):
    own = workspace(write_site(project, tmp_path / "log", SQLITE, "manage.py"))
    file, test = "shop/migrations/0001_initial.py", "shop/tests.py::Orders::test_seeded"
    patch = Patch((Change(file, project.read(file), project.read(file).replace("=3", "=4")),))
    with own.testing.runner().open(own.snapshot()) as session:
        assert session.run(Job(), [test]).outcomes == {test: "passed"}
        assert session.run(Job(), [test], patch).outcomes == {test: "failed"}


def test_its_database_is_down(project, tmp_path):
    write_site(project, tmp_path / "log", on_server(port := free_port()), "manage.py")
    with pytest.raises(RegreenError, match=f"The tests could not reach PostgreSQL .*{port}"):
        workspace(project).repairs.fix(Job())
