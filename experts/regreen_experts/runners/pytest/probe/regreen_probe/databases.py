"""Migrates Django's test database once, and gives each process a clean clone of it."""

from __future__ import annotations

import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from regreen_probe.channel import channel
from regreen_probe.connections import SCRATCH
from regreen_probe.limits import paused
from regreen_probe.places import project_file

_FOLDER = Path(SCRATCH, "databases")
"""SQLite's templates, and a `NAME.json` for each database that was made on a server."""
_MARK = f"_regreen_{zlib.crc32(os.fsencode(SCRATCH)):08x}"
"""Ends our own names, so that the user's test database is never dropped under their feet."""
_IMPORTS = re.compile(r"^\s*(?:from\s+([\w.]+)\s+)?import\s+([\w., ]+)", re.MULTILINE)


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextmanager
def reused() -> Iterator[None]:
    """The test databases that Django creates in this block are clones, and take no test's time."""
    kind = import_module("django.db.backends.base.creation").BaseDatabaseCreation
    create = kind.create_test_db

    def create_test_db(creation: Any, *arguments: Any, **options: Any) -> Any:
        connection = creation.connection
        clones: Any = {"sqlite": _Sqlite, "postgresql": _Postgres}.get(connection.vendor)
        # A database that the user asks to keep is theirs, so it is only ever cloned.
        is_kept, options["keepdb"] = bool(options.get("keepdb")), False
        destroy = type(creation).destroy_test_db
        creation.destroy_test_db = lambda *given, **more: destroy(
            creation, *given[:2], **{**more, "keepdb": False}
        )
        if not clones:
            test = connection.settings_dict["TEST"]
            test["NAME"] = test.setdefault("REGREEN", creation._get_test_db_name()[:30]) + _MARK
            return create(creation, *arguments, **options)
        management = import_module("django.core.management")
        call = management.call_command
        template = clones(creation, _schema_key(connection), is_kept)

        def call_command(name: str, *arguments: Any, **options: Any) -> Any:
            if name != "migrate":
                return call(name, *arguments, **options)
            template.restore()
            if not template.exists:
                with _replaced(management, "call_command", call):
                    call(name, *arguments, **options)
                template.save()
            return None

        with _replaced(management, "call_command", call_command):
            return create(creation, *arguments, **options)

    channel.send({"event": "busy"})
    try:
        with paused(), _replaced(kind, "create_test_db", create_test_db):
            yield
    finally:
        channel.send({"event": "resumed"})


def are_in_memory() -> bool:
    creations = [each.creation for each in import_module("django.db").connections.all()]
    return all(
        own.connection.vendor == "sqlite" and own.is_in_memory_db(own._get_test_db_name())
        for own in creations
    )


def _schema_key(connection: Any) -> str:
    """It changes with any of the project's code that may decide what a new database holds."""
    apps = import_module("django.apps").apps
    parts: list[object] = [connection.alias]
    for model in apps.get_models(include_auto_created=True):
        meta = model._meta
        parts += [meta.db_table, meta.unique_together, meta.constraints]
        parts += [
            (f.column, f.get_internal_type(), f.max_length, f.null, f.unique)
            for f in meta.local_fields
        ]
    folders = [Path(app.path, "migrations") for app in apps.get_app_configs()]
    files = {file for each in folders if project_file(str(each)) for file in each.glob("*.py")}
    modules = set()
    for file in files:
        for package, names in _IMPORTS.findall(file.read_text("utf-8", "replace")):
            for name in re.findall(r"[\w.]+", names):
                modules |= {package, f"{package}.{name}".lstrip(".")}
    for entry in import_module("django.db.models.signals").post_migrate.receivers:
        receiver = entry[1]() if isinstance(entry[1], import_module("weakref").ref) else entry[1]
        modules.add(getattr(receiver, "__module__", ""))
    for app in apps.get_app_configs():
        if project_file(app.path):
            inner = (name[len(app.name) + 1 :] for name in modules if name.startswith(app.name))
            files |= {Path(app.path, name.replace(".", os.sep) + ".py") for name in inner}
    parts += [file.read_bytes() for file in sorted(files) if file.is_file()]
    text = re.sub(r" at 0x\w+", "", repr(parts))
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


class _Sqlite:
    def __init__(self, creation: Any, key: str, is_kept: bool) -> None:
        self._connection = connection = creation.connection
        _FOLDER.mkdir(exist_ok=True)
        test = connection.settings_dict["TEST"]
        theirs = Path(test.setdefault("REGREEN", creation._get_test_db_name()))
        self._kept = theirs.resolve() if is_kept and theirs.is_file() else None
        self._file = _FOLDER / f"{key}.sqlite3"
        self.exists = self._file.exists()
        if not creation.is_in_memory_db(creation._get_test_db_name()):
            name = f"{os.getpid()}-{key}.sqlite3"
            test["NAME"] = str(_FOLDER / name)

    def restore(self) -> None:
        """From the template, or else from the database that the user keeps."""
        if start := self._file if self.exists else self._kept:
            self._connection.ensure_connection()
            address = f"{start.as_uri()}?mode=ro"
            with closing(self._connection.Database.connect(address, uri=True)) as template:
                template.backup(self._connection.connection)

    def save(self) -> None:
        self._connection.ensure_connection()
        unfinished = self._file.with_suffix(f".{os.getpid()}")
        with closing(self._connection.Database.connect(unfinished)) as template:
            self._connection.connection.backup(template)
        os.replace(unfinished, self._file)


class _Postgres:
    def __init__(self, creation: Any, key: str, is_kept: bool) -> None:
        self._creation = creation
        self._connection = connection = creation.connection
        test = connection.settings_dict["TEST"]
        test.setdefault("REGREEN", (creation._get_test_db_name(), test.get("TEMPLATE")))
        name, base = test["REGREEN"]
        if is_kept:
            with creation._nodb_cursor() as cursor:
                base = name if creation._database_exists(cursor, name) else base
        self._name = name[:30] + _MARK
        self._template = f"{self._name}_{key}"
        self.exists = (_FOLDER / f"{self._template}.ready").exists()
        test.update(NAME=self._name, TEMPLATE=self._template if self.exists else base)
        self._enter(self._name)

    def _enter(self, name: str) -> None:
        """Write down a database that is about to be made, and drop what a killed run left."""
        with self._creation._nodb_cursor() as cursor:
            _drop(cursor, name)
        _FOLDER.mkdir(exist_ok=True)
        settings = {**self._connection.settings_dict, "ENGINE": "django.db.backends.postgresql"}
        plain = {k: v for k, v in settings["OPTIONS"].items() if type(v) in (str, int)}
        text = json.dumps({**settings, "OPTIONS": plain}, default=str)
        (_FOLDER / f"{name}.json").write_text(text, "utf-8")

    def restore(self) -> None:
        """The server has copied the template."""

    def save(self) -> None:
        self._connection.close()
        getattr(self._connection, "close_pool", bool)()
        self._enter(self._template)
        quote = self._connection.ops.quote_name
        with self._creation._nodb_cursor() as cursor:
            cursor.execute(f"CREATE DATABASE {quote(self._template)} TEMPLATE {quote(self._name)}")
        (_FOLDER / f"{self._template}.ready").touch()


def _drop(cursor: Any, name: str) -> None:
    force = " WITH (FORCE)" if cursor.db.pg_version >= 130000 else ""
    cursor.execute(f"DROP DATABASE IF EXISTS {cursor.db.ops.quote_name(name)}{force}")


def drop_all(argv: list[str]) -> None:
    """Drop the databases that any process of this session has made on a server."""
    made = {file.stem: json.loads(file.read_text("utf-8")) for file in _FOLDER.glob("*.json")}
    import_module("django.conf").settings.configure(DATABASES={"default": {}, **made})
    for name in made:
        try:
            with import_module("django.db").connections[name]._nodb_cursor() as cursor:
                _drop(cursor, name)
        except Exception as error:
            print(error, file=sys.stderr)
        else:
            (_FOLDER / f"{name}.json").unlink()
