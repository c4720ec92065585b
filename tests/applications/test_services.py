"""FastAPI with SQLAlchemy on PostgreSQL, and other servers that tests talk to."""

import socketserver

import pytest

from regreen.settings.approvals import revoke
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from tests.applications.parts import Heard, free_port, workspace
from tests.server.lsp.editor import Editor
from tests.server.workspaces.rows import BUGGY, FIXED, assert_fixed
from tests.serving import serving

APP = """
    import os
    from dotenv import load_dotenv
    from fastapi import FastAPI
    from sqlalchemy import create_engine, text
    from shop import total

    load_dotenv()
    engine = create_engine(os.environ["DATABASE_URL"])
    app = FastAPI()

    @app.get("/total")
    def get_total():
        with engine.connect() as connection:
            price, tax = connection.execute(text("SELECT * FROM orders")).one()
        return total(price, tax)
    """
# It connects at import, so a fork would inherit the pooled connection.
TESTS = """
    import os
    import pytest
    from fastapi.testclient import TestClient
    from sqlalchemy import text
    from app import app, engine

    with engine.begin() as connection:
        connection.execute(text("DROP TABLE IF EXISTS orders; CREATE TABLE orders (p int, t int)"))

    @pytest.fixture(autouse=True)
    def order():
        with engine.begin() as connection:
            backend = connection.scalar(text("SELECT pg_backend_pid()"))
            connection.execute(text("DELETE FROM orders; INSERT INTO orders VALUES (7, 5)"))
        with open(os.environ["LOG"], "a", buffering=1) as log:
            print(os.getpid(), backend, file=log)
            yield
            print(os.getpid(), backend, file=log)

    def test_total():
        assert TestClient(app).get("/total").json() == 12
    """
MANY = """
    import os
    import psycopg2, pytest

    @pytest.fixture(scope="session")
    def database():
        return psycopg2.connect(host="127.0.0.1", port=PORT)

    @pytest.mark.parametrize("number", range(300))
    def test_order(database, number):
        pass
    """
BUG_AFTER = "from shop import total\n\ndef test_total():\n    {}\n    assert total(7, 5) == 12\n"


def admit(project, **options):
    """Run the tests, and then one candidate."""
    own = workspace(project, **options)
    with own.testing.runner().open(own.snapshot()) as session:
        session.run(Job())
        return session.run(Job(), (), Patch((Change("shop.py", BUGGY, FIXED),)))


def test_the_database_is_named_and_approved_once(project, tmp_path, postgres, real_parts):
    url = f"postgresql+psycopg2://shop@127.0.0.1:{postgres.port}/postgres"
    project.write({"shop.py": BUGGY, "app.py": APP, "test_app.py": TESTS, ".gitignore": ".env"})
    project.write({".env": f"DATABASE_URL={url}\nLOG={tmp_path / 'log'}"}).commit()
    asked = []

    def agree(question):
        asked.append(question)
        return True

    assert_fixed(
        workspace(project, ask=agree, workers=3, allow_writes=[str(tmp_path)]).repairs.fix(Job())
    )
    assert admit(project, ask=agree).passed == ["test_app.py::test_total"]
    (question,) = asked
    assert question.startswith(f"The tests use PostgreSQL at localhost:{postgres.port}, which")
    lines = (tmp_path / "log").read_text().splitlines()
    assert lines[::2] == lines[1::2], "Two tests ran at the same time."
    users = {tuple(line.split()) for line in lines}
    assert len(users) == len({backend for _, backend in users}) > 5, "A connection was shared."
    assert revoke(project.root) == 1


@pytest.mark.parametrize(
    "use",
    [
        "import psycopg2; psycopg2.connect(DSN).close()",
        "import asyncio, psycopg; asyncio.run(psycopg.AsyncConnection.connect(DSN))",
        # A driver that Regreen does not know.
        "from psycopg import pq; globals()['held'] = pq.PGconn.connect(DSN.encode())",
    ],
    ids=["closed at once", "async", "unknown"],
)
def test_no_candidate_runs_without_approval(project, postgres, real_parts, use):
    dsn = repr(f"host=127.0.0.1 port={postgres.port} user=shop dbname=postgres")
    project.write({"shop.py": BUGGY, "test_shop.py": BUG_AFTER.format(use.replace("DSN", dsn))})
    with pytest.raises(RegreenError, match=f"at localhost:{postgres.port}.*--allow-services"):
        admit(project)


@pytest.fixture
def server():
    server = socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler)
    with serving(server):
        yield server


def test_the_command_line_and_a_refusal(project, server):
    use = f"import socket; socket.create_connection({server.server_address}).close()"
    project.write({"shop.py": BUGGY, "test_shop.py": BUG_AFTER.format(use)})
    answer = project.json("fix")
    assert (answer["status"], answer["exit"]) == ("error", 2)
    assert f"a server at localhost:{server.server_address[1]}" in answer["message"]
    job = Heard()
    with pytest.raises(RegreenError, match="you did not allow"):
        workspace(project, ask=lambda question: False).repairs.fix(job)
    assert job.of("search") == job.of("verify") == []
    assert admit(project, allow_services=True).passed


def test_a_server_that_the_tests_start_needs_no_approval(project):
    use = (
        "import socket; own = socket.create_server(('127.0.0.1', 0));"
        " socket.create_connection(own.getsockname())"
    )
    assert admit(project.write({"shop.py": BUGGY, "test_shop.py": BUG_AFTER.format(use)})).passed


def test_a_service_that_stops_during_a_repair_blames_no_candidate(project, server):
    use = f"import socket; socket.create_connection({server.server_address}).close()"
    project.write({"shop.py": BUGGY, "test_shop.py": BUG_AFTER.format(use)})

    def stop(stage, message):
        if stage == "verify":
            server.shutdown()
            server.server_close()

    with pytest.raises(RegreenError, match="1 test could not reach"):
        workspace(project, allow_services=True).repairs.fix(Heard(stop))


async def test_a_database_that_is_down_is_one_message(project, real_parts, monkeypatch):
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")
    project.write(
        {"shop.py": BUGGY, "test_many.py": MANY.replace("PORT", str(port := free_port()))}
    )
    editor = await Editor(project.root, "utf-16").start()
    try:
        editor.open("test_many.py")
        reply = await editor.command("fix")
        await editor.until(lambda: editor.messages)
    finally:
        await editor.close()
    (message,) = editor.messages
    assert reply["status"] == "error"
    assert "300 tests could not reach PostgreSQL" in message
    assert f"port {port} failed: Connection refused" in message
    assert not editor.diagnostics("test_many.py") and not editor.diagnostics("shop.py")
    assert workspace(project).notes.all() == []
