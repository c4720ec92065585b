"""Real projects with quick suites, green and committed, for the benchmarks of the live loop."""

from tests.benchmarks.changes import changes
from tests.benchmarks.changes.cases import PYTHON, clone_of, load_cases
from tests.projects import Project, private_environment

UNREAD = ("dacite", "installer", "markdownify", "pyproject_metadata", "rfc3986", "validators")


def lay_out(name, clones, scratch):
    """The project, as its first mined case leaves it when finished, and a user's variables."""
    case = load_cases([name])[0]
    changes.lay_out(case, clone_of(case, clones), scratch / name, state="finished")
    project = Project(scratch / name)
    # A user's pytest has its cache.
    project.write({"pytest.ini": project.read("pytest.ini").replace("-p no:cacheprovider", "")})
    with (project.root / ".git/info/exclude").open("a") as exclude:
        exclude.write("__pycache__/\n.pytest_cache/\n.testmondata*\n")
    project.commit("Finish the change")
    environment = private_environment(scratch / "home") | {
        "REGREEN_PYTHON": str(PYTHON),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "",
        "REGREEN_EMBEDDER": "none",
    }
    return project, environment


def source_files(project, name):
    folder = next(own for own in (project.root / "src" / name, project.root / name) if own.is_dir())
    return sorted(path.relative_to(project.root).as_posix() for path in folder.rglob("*.py"))
