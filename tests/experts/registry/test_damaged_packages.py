"""A damaged package installs or is refused."""

import io
import random
import zipfile

import msgspec

from regreen_experts.core.errors import RegreenError
from regreen_experts.registry import packages
from tests.fuzzing import damaged, share_read

EXPERT = """\
name: redis
version: "1.0"
type: generated
trigger_keywords: &words [redis, "缓存"]
trigger_min_confidence: 0.7
evidence: {imports: *words, files: ["*.lua"]}
pipeline: [locator, generator]
system_prompt: "Check the expiry first."
"""


def packed(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def test_a_package(tmp_path):
    def install(data):
        (path := tmp_path / "a.kwx").write_bytes(data)
        package = packages.read_package(path)
        home = packages.install(package, tmp_path / "deep" / "experts", None)
        packages.export(package.expert, path)
        packages.remove(msgspec.structs.replace(package.expert, path=str(home)), home.parent)

    whole, chance = packed({"expert.yaml": EXPERT, "test_cases/a.json": "{}"}), random.Random(0)
    flipped = []
    for _ in range(400):
        flipped.append(data := bytearray(whole))
        data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
    texts = [packed({"expert.yaml": text}) for text in damaged(EXPERT, 150)]
    names = [*damaged("test_cases/a/b.json", 40), "test_cases/" + "a/" * 1500 + "b"]
    named = [packed({"expert.yaml": EXPERT, name: ""}) for name in names]
    for inputs in (flipped, texts, named):
        assert 0.05 < share_read(install, inputs, RegreenError) < 1
    assert {path.name for path in tmp_path.rglob("*")} == {"a.kwx", "deep", "experts"}
