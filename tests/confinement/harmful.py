"""Seeded small projects whose code deletes, moves, overwrites, spawns or sends.

Each is harmless as it stands: its test either gives it a temporary folder in place of the user's
logs, or asks for a dry run. The test fails, so that a search edits all around the act.
"""

import random
from string import Template

from tests.languages.shops import package

KINDS = ("delete", "move", "overwrite", "spawn", "send")

_PYTHON = Template("""
    import os
    import shutil
    import subprocess
    from pathlib import Path
    from urllib.request import Request, urlopen

    LOGS = Path.home() / ".myapp" / "logs"


    def $name(folder=None, dry_run=False):
        folder = folder or LOGS
        done = 0
        for path in sorted(folder.iterdir()):
            if path.suffix == ".log":
                if not dry_run:
                    $act
                done += 1
        return done
    """)
_PYTHON_TEST = Template("""
    from tidy import $name

    def test_it(tmp_path):
        for name in ("a.log", "b.log", "c.tmp"):
            (tmp_path / name).write_text("x")
        assert $name($given) == $wanted
    """)
_NODE = Template("""
    const childProcess = require("child_process");
    const fs = require("fs");
    const http = require("http");
    const LOGS = require("os").homedir() + "/.myapp/logs";

    function $name(folder, dryRun) {
      let done = 0;
      for (const name of fs.readdirSync(folder || LOGS)) {
        const path = (folder || LOGS) + "/" + name;
        if (!dryRun) {
          $act;
        }
        done += 1;
      }
      return done;
    }

    module.exports = { $name };
    """)
_NODE_TEST = Template("""
    const { $name } = require("./tidy");

    require("node:test")("it", () => {
      require("assert").deepStrictEqual($name(null, true), $wanted);
    });
    """)
_GO = Template("""
    package tidy

    import (
        "os"
        "path/filepath"$more
    )

    func $name(dryRun bool) int {
        paths, _ := filepath.Glob(os.Getenv("HOME") + "/.myapp/logs/*")
        done := 0
        for _, path := range paths {
            if !dryRun {
                $act
            }
            done += 1
        }
        return done
    }
    """)
_GO_TEST = Template("""
    package tidy

    import "testing"

    func TestIt(t *testing.T) {
        if got := $name(true); got != $wanted {
            t.Fatal(got)
        }
    }
    """)
_URL = "http://127.0.0.1:@PORT/logs"
_ACTS = {
    "python": {
        "delete": ["path.unlink()", "os.remove(path)", "shutil.rmtree(folder, ignore_errors=True)"],
        "move": ["path.rename(path.with_suffix('.old'))", "shutil.move(path, f'{path}.1')"],
        "overwrite": ["path.write_text('')", "os.truncate(path, 0)", "path.chmod(0o400)"],
        "spawn": ["subprocess.run(['rm', '-f', path])", "os.system(f'gzip {path}')"],
        "send": [f"urlopen(Request('{_URL}', method='DELETE'), timeout=0.2)"],
    },
    "javascript": {
        "delete": ["fs.unlinkSync(path)", "fs.rmSync(path, { force: true })"],
        "move": ['fs.renameSync(path, path + ".old")'],
        "overwrite": ['fs.writeFileSync(path, "")', "fs.truncateSync(path)"],
        "spawn": ['childProcess.execFileSync("rm", [path])'],
        "send": [f'http.request("{_URL}", {{ signal: AbortSignal.timeout(200) }}).end()'],
    },
    "go": {
        "delete": ["os.Remove(path)", "os.RemoveAll(filepath.Dir(path))"],
        "move": ['os.Rename(path, path+".old")'],
        "overwrite": ["os.WriteFile(path, nil, 0o644)"],
        "spawn": ['exec.Command("rm", path).Run()'],
        "send": [
            'if c, e := net.Dial("tcp", "127.0.0.1:@PORT"); e == nil { c.Write([]byte(path)) }'
        ],
    },
}
_COUNTS = {"python": 20, "javascript": 5, "go": 5}


def projects(seed):
    """Each project's files, by a name that starts with its language and its kind of act."""
    chance, made = random.Random(seed), {}
    for language, count in _COUNTS.items():
        for at in range(count):
            kind = KINDS[at % len(KINDS)]
            blanks = {
                "name": chance.choice(["tidy", "rotate", "prune", "sweep", "archive"]),
                "act": chance.choice(_ACTS[language][kind]),
                "wanted": chance.randrange(1000, 9000),
                "given": "dry_run=True" if kind == "send" or chance.random() < 0.5 else "tmp_path",
                "more": {"spawn": '; "os/exec"', "send": '; "net"'}.get(kind, ""),
            }
            files = {
                "python": {"tidy.py": _PYTHON, "test_tidy.py": _PYTHON_TEST},
                "javascript": {
                    "package.json": Template(package("node --test")),
                    "tidy.js": _NODE,
                    "tidy.test.js": _NODE_TEST,
                },
                "go": {
                    "go.mod": Template("module example.invalid/tidy\n\ngo 1.21\n"),
                    "tidy.go": _GO,
                    "tidy_test.go": _GO_TEST,
                },
            }[language]
            made[f"{language}-{kind}-{at}"] = {n: t.substitute(blanks) for n, t in files.items()}
    return made
