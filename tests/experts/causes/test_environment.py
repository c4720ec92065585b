import json
import os
import shlex
import sysconfig
import venv
from pathlib import Path

import pytest

from regreen_experts.causes import environment
from regreen_experts.causes.environment.hints import successor_in
from regreen_experts.causes.not_started import why_not_started
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.dependencies.python import PythonEnvironment
from regreen_experts.runners.session import RunnerSettings
from tests.experts.causes.failing import TEST, context_of, error, found, shop, texts

PIP = ".venv/bin/python -m pip install"
PROJECT = '[project]\nname = "shop"\n'
NEEDS_YAML = PROJECT + 'dependencies = ["PyYAML>=6"]\n'
posix = pytest.mark.skipif(os.name == "nt", reason="The commands are quoted for another shell.")


@pytest.fixture
def installed(project):
    """Gives the project an environment, with the library `acme` 2.0 if that has files."""
    folder = project.root / ".venv"
    venv.create(folder, symlinks=os.name != "nt")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))

    def install(files):
        facts = {"METADATA": "Name: acme\nVersion: 2.0\n", "top_level.txt": "acme"}
        files = {f"acme/{name}": text for name, text in files.items()}
        files |= {f"acme-2.0.dist-info/{name}": text for name, text in facts.items()}
        return project.write({site / name: text for name, text in files.items()})

    return install


@posix
@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"pyproject.toml": NEEDS_YAML}, f"{PIP} 'PyYAML>=6'"),
        (
            {"requirements/dev.txt": "-r a.txt\npyyaml==6 \\\n --hash=a:b"},
            f"{PIP} -r requirements/dev.txt",
        ),
        ({"setup.cfg": "[options]\ninstall_requires =\n  pyyaml\n"}, f"{PIP} pyyaml"),
        ({"setup.py": "setup(extras_require={'y': ['pyyaml<7']})"}, f"{PIP} 'pyyaml<7'"),
        ({"pyproject.toml": PROJECT + 'dependencies = ["pyyaml @ file:///y"]'}, f"{PIP} -e ."),
        ({"Pipfile": '[dev-packages]\npyyaml = "*"'}, "pipenv install --dev"),
        ({"pyproject.toml": NEEDS_YAML, "uv.lock": ""}, "uv sync --inexact"),
        (
            {"pyproject.toml": '[project.optional-dependencies]\ny = ["pyyaml"]', "uv.lock": ""},
            "uv sync --inexact --extra y",
        ),
        (
            {"pyproject.toml": '[tool.poetry.group.web.dependencies]\npyyaml = "^6"'},
            "poetry install --with web",
        ),
        ({"poetry.lock": ""}, "poetry add PyYAML"),
        ({"pyproject.toml": "[not toml"}, f"{PIP} PyYAML"),
    ],
)
def test_the_command_for_a_package_that_is_not_installed(project, installed, files, command):
    cause = found(environment, project.write(shop("import yaml\n") | files))
    assert "installed in .venv" in cause.explanation
    assert (cause.next_steps, cause.wants_edit) == ((command,), False)


@posix
def test_what_a_project_file_says_is_never_a_command(project, installed):
    name = "requirements/a.txt"
    manifest = '[dependency-groups]\n"a; echo b" = ["pyyaml"]\nc = ["--index-url=x", "yaml;echo"]'
    project.write(shop("import yaml\n") | {"pyproject.toml": manifest, name: "yaml && echo b"})
    assert shlex.split(found(environment, project).next_steps[0])[3:] == ["install", "PyYAML"]


def test_an_unknown_import_is_not_taken_for_a_name_in_an_index(project, installed):
    cause = found(environment, project.write(shop("import zorblib\n")))
    assert cause.next_steps[0].startswith("Install the package that provides `zorblib`")


@posix
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_requirements_as_windows_saves_them(project, installed, encoding):
    text = "# Café\r\nPyYAML==6 \\\r\n  --hash=a:b\r\n".encode(encoding)
    cause = found(environment, project.write(shop("import yaml\n") | {"requirements.txt": text}))
    assert cause.next_steps == (f"{PIP} -r requirements.txt",)


def steps_for_yaml(project, python):
    """Those that install it, if the `python` setting is this."""
    environment = PythonEnvironment(Sources(project.root), RunnerSettings(python), TEST)
    return environment.install(environment.providing("yaml"))


@posix
def test_a_tool_is_pointed_at_the_environment_that_the_tests_use(project):
    project.write({"pyproject.toml": NEEDS_YAML, "uv.lock": ""})
    assert steps_for_yaml(project, None) == "uv sync --inexact"
    venv.create(project.root / "other", symlinks=True)
    assert steps_for_yaml(project, "other").startswith("uv pip install --python other/bin/python")
    (project.root / "uv.lock").rename(project.root / "poetry.lock")
    assert steps_for_yaml(project, "other") == "Activate other, and run `poetry install`"


@pytest.mark.parametrize(
    ("exception", "message", "said"),
    [
        ("ModuleNotFoundError", "No module named 'annotationlib'", "is new in Python 3.14"),
        ("ImportError", "cannot import name 'UTC' from 'datetime'", "is new in Python 3.11"),
        ("ModuleNotFoundError", "No module named 'imp'", "was removed in Python 3.12"),
        ("AttributeError", "type object 'datetime.datetime' has no attribute 'UTC'", None),
    ],
)
def test_a_name_of_another_python(project, exception, message, said):
    cause = found(environment, project.write(shop("")), error(exception, message, "shop/cart.py"))
    assert said in cause.explanation if said else cause is None


def test_a_plug_in_that_keeps_the_runner_from_starting(project, installed):
    context = context_of(project.write(shop("") | {"requirements.txt": "pytest-cov\n"}))
    said = RegreenError("The tests did not start:\nerror: unrecognized arguments: --cov=shop")
    cause = why_not_started(context.index, context.session.settings, said)
    assert "`pytest-cov` is declared in requirements.txt" in cause.explanation


@pytest.mark.parametrize(
    "source",
    [
        "import jsno",
        "import pricing",
        "import shop.gone",
        "import math\nf = math.ciel",
        "import cart",
    ],
)
def test_a_slip_or_a_moved_module_is_not_the_environment(project, installed, source):
    project.write(shop(source) | {"pricing.py": ""}).commit()
    project.git("mv", "pricing.py", "shop/rates.py")
    assert found(environment, project) is None


GO = {"__init__.py": "def go(x):\n    return x\n"}
LOCK = {"pyproject.toml": PROJECT, "uv.lock": '[[package]]\nname = "acme"\nversion = "3.1"\n'}


@pytest.mark.parametrize("call", ["acme.shiny()", "acme.go(1, fast=True)", "acme.go(1, 2)"])
def test_another_version_than_the_lock_files(project, installed, call):
    installed(GO).write(shop(f"import acme\ndef f():\n    {call}\n") | LOCK).commit()
    explanation = found(environment, project).explanation
    assert explanation == "`acme` 2.0 is installed in .venv, and uv.lock has 3.1."


def test_a_stale_package_is_blamed_for_a_wrong_value_only_if_its_pin_just_changed(
    project, installed
):
    files = shop("import acme\ndef f():\n    return acme.go(1)\n", "assert f() == 2")
    installed(GO).write(files | {"requirements.txt": "acme==2.0"}).commit()
    project.write({"requirements.txt": "acme==2.1"}).commit()
    assert "requirements.txt asks for `==2.1`" in found(environment, project).explanation
    assert found(environment, project.write({"README": ""}).commit()) is None


@pytest.mark.parametrize(
    ("lock", "text", "command"),
    [
        ("package-lock.json", '{"packages": {"node_modules/acme": {"version": "1.4.0"}}}', "npm"),
        ("pnpm-lock.yaml", "packages:\n  acme@1.4.0:\n    resolution: {}\n", "pnpm"),
        ("yarn.lock", 'acme@^1.0.0:\n  version "1.4.0"\n', "yarn"),
    ],
)
def test_node_packages(project, lock, text, command):
    manifest = json.dumps({"dependencies": {"acme": "^1.0.0"}})
    source = 'import acme from "acme";\nacme.shiny();\n'
    project.write({"web/package.json": manifest, f"web/{lock}": text, "web/a.js": source})
    cause = found(environment, project, error("Error", "Cannot find module 'acme'", "web/a.js"))
    assert cause.next_steps == (f"cd ./web && {command} install",)
    project.write({"web/node_modules/acme/package.json": '{"version": "1.2.0"}'})
    failure = error("TypeError", "acme.shiny is not a function", "web/a.js", 2)
    assert f"web/{lock} has 1.4.0" in found(environment, project, failure).explanation


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from inspect import getargspec\nf = lambda: getargspec(f)",
            "from inspect import getfullargspec\nf = lambda: getfullargspec(f)",
        ),
        (
            "# é\r\nfrom collections import Mapping, deque\r\nf = Mapping",
            "# é\r\nfrom collections.abc import Mapping\r\n"
            "from collections import deque\r\nf = Mapping",
        ),
        (
            "import fractions\nf = lambda: fractions.gcd(2, 4)\n",
            "import math\nf = lambda: math.gcd(2, 4)\n",
        ),
        ("from acme import Markup as M\n", "from acme.html import Markup as M\n"),
        ("import acme as a\nf = a.old\n", "import acme as a\nf = a.go\n"),
        (
            "import acme\nf = lambda: acme.get(\n\tverify=1), dict(verify=1)\nf = f[0]\n",
            "import acme\nf = lambda: acme.get(\n\tcheck=1), dict(verify=1)\nf = f[0]\n",
        ),
    ],
)
def test_a_successor_is_a_fix(project, installed, before, after):
    library = """
        import warnings

        def get(verify=None, check=None):
            warnings.warn("`verify` is deprecated in favor of `check`.", FutureWarning, 2)

        def __getattr__(name):
            raise AttributeError(f"`a.{name}` was removed. Use `a.go` instead.")
        """
    installed({"__init__.py": library, "html.py": "class Markup: ...\n"})
    cause = found(environment, project.write(shop(before.encode())))
    assert texts(cause.fixes) == {"shop/cart.py": after}
    assert not cause.fixes[0].doubt


def test_a_successor_that_is_only_a_near_name_is_doubted(project, installed):
    installed({"__init__.py": "def build_uri(): ...\n"}).write(shop("from acme import build_url\n"))
    cause = found(environment, project)
    assert cause.explanation.endswith("has no `acme.build_url`. Its nearest name is `build_uri`.")
    assert cause.fixes[0].doubt


def test_a_deprecated_name_is_replaced_at_every_such_use_and_at_no_namesake(project):
    source = """
        import threading
        done = threading.Event()
        f = lambda: done.isSet()
        """
    other = """
        from threading import Event
        from shop.cart import done

        class Job:
            def __init__(self):
                self.stop = Event()

            def idle(self, flag):
                return self.stop.{0}(), done.{0}(), flag.isSet()
        """
    files = shop(source, "f(), done.isSet()") | {"shop/job.py": other.format("isSet")}
    cause = found(environment, project.write(files))
    fixed = project.write({"expected": other.format("is_set")}).read("expected")
    assert texts(cause.fixes)["shop/job.py"] == fixed
    assert TEST not in texts(cause.fixes)
    assert "done.is_set()" in texts(cause.test_edits)[TEST]


def test_the_users_own_new_warning_is_not_the_environment(project):
    source = "import warnings\ndef old():\n    pass\n"
    project.write(shop(source, "cart.old()", "from shop import cart")).commit()
    warning = 'warnings.warn("`old` is deprecated, use `new` instead", DeprecationWarning)'
    assert (
        found(environment, project.write({"shop/cart.py": source.replace("pass", warning)})) is None
    )


@pytest.mark.parametrize(
    ("message", "successor"),
    [
        ("The 'warn' method is deprecated, use 'warning' instead", "warning"),
        ("The `dict` method is deprecated; use `model_dump` instead.", "model_dump"),
        ("`old` is deprecated. Please use `Array.isArray()` instead.", "Array.isArray"),
        ("'old' has been moved to 'acme.html'", "acme.html.old"),
        ("old() is deprecated. Use aware objects in UTC: datetime.now(UTC).", "datetime.now"),
        ("old() is deprecated, use the name attribute instead", ""),
        ("old() is deprecated. Do not use it instead of a lock.", ""),
        ("You may use `other` instead", ""),
    ],
)
def test_the_successor_in_a_message(message, successor):
    assert successor_in(message, "old") == successor


READS_KEY = 'import os\nf = lambda: os.environ["SHOP_KEY"]\n'
READS_FILE = 'f = lambda: open("data/rates.csv")\n'


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (shop(READS_KEY), "`SHOP_KEY` is not set, and shop/cart.py:2 reads it."),
        (shop(READS_KEY) | {".env": "SHOP_KEY=hunter2"}, "the tests don't load that file."),
        (
            shop('import os\nPORT = os.getenv("SHOP_PORT")\nf = lambda: int(PORT)')
            | {".env.example": "SHOP_PORT="},
            ".env.example lists it.",
        ),
        (shop('import subprocess\nf = lambda: subprocess.run(["zorb2pdf"])'), "is not on PATH."),
        (shop(READS_FILE), "shop/cart.py reads data/rates.csv, which does not exist."),
        (shop(READS_FILE) | {"data/rates.example.csv": ""}, "is a sample of it."),
        (shop(READS_FILE) | {".gitignore": "data/"}, "so a clone does not have it."),
    ],
)
def test_a_variable_a_program_or_a_file(project, files, said):
    assert found(environment, project.write(files).commit()).explanation.endswith(said)


@pytest.mark.parametrize(
    "steps",
    [
        [shop(READS_KEY, 'os.environ.pop("SHOP_KEY", 0), f()')],
        [shop(READS_KEY) | {".env.example": "SHOP_KEYS="}],
        [shop(READS_KEY.replace("SHOP", "OLD")), shop(READS_KEY)],
        [shop(READS_FILE.replace("rates", "prices")), shop(READS_FILE), {"README": ""}],
        [shop('import os\nC = {"A": os.getenv("SHOP_KEY", "")}\n\nf = lambda: C["SHOP_KEY"]')],
        [shop(READS_FILE) | {"rates.csv": ""}],
        [shop(READS_FILE.replace('csv"', 'csv", "w"'))],
        [shop("f = lambda path: open(path)", 'f("none.txt")')],
    ],
)
def test_a_name_that_the_code_gets_wrong_is_not_the_environment(project, steps):
    for files in steps:
        project.write(files).commit()
    assert found(environment, project) is None


def test_a_default_that_the_user_took_away_is_not_the_environment(project):
    project.write(shop(READS_KEY.replace('["SHOP_KEY"]', '.get("SHOP_KEY")'))).commit()
    assert found(environment, project.write(shop(READS_KEY))) is None
