from regreen_experts.notes.servers import completed
from regreen_memory.settings import MemorySettings


def test_a_work_tree_shares_its_clones_namespace(project, tmp_path):
    project.write({"api/shop.py": ""}).commit()
    project.git("remote", "add", "origin", "git@example.invalid:acme/shop.git")
    project.git("worktree", "add", "--quiet", tmp_path / "hotfix")
    settings = MemorySettings(chroma_url="127.0.0.1:1")
    for top in (project.root, tmp_path / "hotfix"):
        assert completed(settings, top / "api").namespace == "acme/shop/api"
