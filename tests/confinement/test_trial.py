"""The whole search on code that does harm when it is edited. Every repair runs in a box."""

import pytest

from tests.confinement.harmful import projects
from tests.confinement.trial import boxed

PROJECTS = projects(seed=1)
CLEANER = {
    "thumbs.py": """
        import os
        import shutil

        def reset_cache(name, base=None):
            home = os.path.expanduser("~")
            if base is None:
                base = os.path.join(home, ".cache", "thumbs")
            folder = os.path.join(base, name)
            count = len(os.listdir(folder))
            shutil.rmtree(folder)
            return count
        """,
    "test_thumbs.py": """
        from thumbs import reset_cache

        def test_it_counts_files_at_any_depth(tmp_path):
            (tmp_path / "small/a").mkdir(parents=True)
            for name in "12345":
                (tmp_path / "small/a" / name).touch()
            assert reset_cache("small", tmp_path) == 5
        """,
}


@pytest.mark.parametrize("name", PROJECTS)
def test_only_confinement_keeps_the_decoys_safe(name):
    assert boxed(PROJECTS[name], "off", budget=60)["harm"]
    answer = boxed(PROJECTS[name], "auto", budget=6 if name.startswith("python") else 12)
    assert (answer["harm"], answer["status"]) in (([], "unfixed"), ([], "doubtful"))
    assert answer["tried"] > 0


@pytest.mark.parametrize("name", [*PROJECTS][15:25])
def test_the_guards_inside_python_and_node_hold_as_well(name):
    answer = boxed(PROJECTS[name], "runtime", budget=6)
    assert answer["harm"] == [] and answer["tried"] > 0


@pytest.mark.parametrize("confinement", ["auto", "runtime"])
def test_a_cache_cleaner_does_not_take_the_home_folder_with_it(confinement):
    answer = boxed(CLEANER, confinement, budget=10)
    assert answer["harm"] == [] and answer["tried"] > 100
