from regreen_experts.core.sources import Sources
from regreen_experts.notes.first_notes import first_notes


def test_every_indexed_file_counts_towards_the_stack(project):
    files = {"a.mjs": "", "b.js": "", "App.vue": "", "package.json": '{"dependencies": {"vue": 3}}'}
    stack = first_notes(Sources(project.write(files).root))[0]
    assert stack.body == "Written in JavaScript, Vue. Depends on `vue`."


def test_poetrys_entry_for_python_is_a_version_and_no_dependency(project):
    manifest = '[tool.poetry.dependencies]\npython = "^3.11"\nrich = "*"'
    stack = first_notes(Sources(project.write({"a.py": "", "pyproject.toml": manifest}).root))[0]
    assert stack.body == "Written in Python ^3.11. Depends on `rich`."
