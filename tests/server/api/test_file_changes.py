import queue
import shutil

from regreen.api import watching_files


def test_the_projects_own_files_are_followed_as_folders_come_and_go(project):
    project.write(
        {".gitignore": "build/\n*.log\n.env\n", "src/a.py": "", "build/a.py": ""}
    ).commit()
    batches, told = queue.Queue(), set()

    def noticed(file):
        told.discard(file)
        while file not in told:
            told.update(batches.get(timeout=30))

    with watching_files(project.root.resolve(), batches.put):
        for _ in range(2):
            project.write({"build/b.py": "", "src/a.log": "", "src/.a.py.swp": ""})
            project.write({"src/deep/er/b.py": "one"})
            noticed("src/deep/er/b.py")
            project.write({".env": "A=1"})
            noticed(".env")
            shutil.rmtree(project.root / "src/deep")
            noticed("src/deep/er/b.py")
    assert not told & {"build/b.py", "src/a.log", "src/.a.py.swp"}
