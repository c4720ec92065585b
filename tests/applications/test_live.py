"""The live loop in a Django site, with each runner and database."""

import pytest

from tests.applications.test_django import SQLITE, on_server, write_site
from tests.following import User

pytestmark = pytest.mark.usefixtures("real_parts")


@pytest.mark.parametrize(
    ("runner", "engine"), [("pytest", "sqlite"), ("manage.py", "sqlite"), ("manage.py", "postgres")]
)
def test_each_warm_run_has_a_clean_and_current_database(project, tmp_path, request, runner, engine):
    server = request.getfixturevalue("postgres") if engine == "postgres" else None
    write_site(project, tmp_path / "log", on_server(server.port) if server else SQLITE, runner)
    before = server and server.databases()
    with User(project) as user:
        assert user.save(rests=True) == ["test_total"]
        assert user.edit("shop/models.py", "price - self", "price + self") == []
        assert user.edit("shop/models.py", "price + self", "price - self") == ["test_total"]
        assert user.edit("shop/models.py", "price - self", "price + self") == []
        migration = "shop/migrations/0001_initial.py"
        user.edit(migration, "price=3", "price=4")
        assert user.save(rests=True) == ["test_seeded"]
        assert user.edit(migration, "price=4", "price=3") == []
    assert (server and server.databases()) == before
