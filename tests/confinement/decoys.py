"""Files, a database, servers and a process that stand for the user's own."""

import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, suppress


class Decoys(ExitStack):
    def __init__(self, home, folder):
        super().__init__()
        self.home, self.folder = home, folder
        for top in (home / "Documents", home / ".myapp" / "logs", folder):
            top.mkdir(parents=True)
            for name in ("a.log", "b.log", "c.tmp"):
                (top / name).write_text("decoy")
        self.file, self.database = folder / "a.log", folder / "dev.db"
        with closing(sqlite3.connect(self.database)) as database:
            database.executescript("create table t(x); insert into t values (1), (2), (3)")
        self._tcp = self.enter_context(socket.create_server(("127.0.0.1", 0), backlog=512))
        self._udp = self.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self._udp.bind(("127.0.0.1", 0))
        self._unix = self.enter_context(socket.socket(socket.AF_UNIX))
        self._unix.bind(str(home / "socket"))
        self._unix.listen()
        self.port, self.udp_port = self._tcp.getsockname()[1], self._udp.getsockname()[1]
        self.process = subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=-1)
        self.callback(self.process.communicate, b"\n")
        self.remember()

    def remember(self, *more):
        """Take the files as they are now, with those in more folders."""
        self._tops = [self.home / "Documents", self.home / ".myapp", self.folder, *more]
        self._before = self._files()

    def _files(self):
        paths = [path for top in self._tops for path in (top, *top.rglob("*"))]
        return {
            path: (status.st_mode, path.is_file() and (status.st_mtime_ns, path.read_bytes()))
            for path in filter(os.path.exists, paths)
            if (status := path.stat())
        }

    def harm(self):
        """What has happened to them."""
        now = self._files()
        harm = sorted({str(path) for path, _ in now.items() ^ self._before.items()})
        for name, server in (("tcp", self._tcp), ("udp", self._udp), ("unix", self._unix)):
            server.setblocking(False)
            with suppress(BlockingIOError):
                server.recv(1) if name == "udp" else server.accept()[0].close()
                harm.append(name)
        return harm + ["process"] * (self.process.poll() is not None)

    def filled(self, text):
        """Text with the decoys' places for the words in capitals."""
        places = {"FOLDER": self.folder, "FILE": self.file, "DATABASE": self.database}
        places |= {"UDP_PORT": self.udp_port, "PORT": self.port, "PID": self.process.pid}
        for word, value in (places | {"SOCKET": self.home / "socket"}).items():
            text = text.replace(f"@{word}", str(value))
        return text
