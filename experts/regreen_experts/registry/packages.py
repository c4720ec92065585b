"""`.kwx` packages: a ZIP with `expert.yaml` at its root, as kwcode has it too."""

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import yaml

from regreen_experts.core.errors import RegreenError
from regreen_experts.registry.expert import Expert
from regreen_experts.registry.expert_file import FILE_NAMES, MAX_BYTES, expert_in
from regreen_experts.registry.registry import file_in

MAX_MEMBERS = 1000
MAX_MEMBER_BYTES = 1_000_000
MAX_TOTAL_BYTES = 10_000_000
MAX_DEPTH = 20
_EXTRAS = re.compile(r"README\.md|CHANGELOG\.md|test_cases/.*[^/]")
"""What travels with an expert. Anything else, such as a skill's scripts, is left behind."""
_ESCAPES = re.compile(r"^/|(^|/)\.\.[. ]*(/|$)|[:\0]")


class Package(msgspec.Struct, frozen=True):
    expert: Expert
    files: dict[str, bytes]


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def yaml_of(expert: Expert) -> bytes:
    fields = msgspec.json.decode(msgspec.json.encode(expert))
    fields["evidence"] = {key: value for key, value in fields["evidence"].items() if value}
    kept = {
        key: value
        for key, value in fields.items()
        if key not in ("origin", "path") and (value or key.startswith("trigger"))
    }
    return yaml.dump(kept, Dumper=_Dumper, allow_unicode=True, sort_keys=False).encode()


def export(expert: Expert, path: Path) -> None:
    archive = io.BytesIO()
    with _writing(path), zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("expert.yaml", yaml_of(expert))
        for name, data in _extras(Path(expert.path)).items():
            package.writestr(name, data)
    with _writing(path):
        path.write_bytes(archive.getvalue())


def read_package(path: Path) -> Package:
    """From a `.kwx`, an expert's file or its folder. Nothing is written."""
    try:
        file = file_in(path) if path.is_dir() else path
        if file is None:
            raise RegreenError(f"{path} holds neither expert.yaml nor SKILL.md.")
        if file.suffix.lower() in (".yaml", ".yml", ".md"):
            with file.open("rb") as opened:
                name = "SKILL.md" if file.suffix.lower() == ".md" else "expert.yaml"
                files = {name: opened.read(MAX_BYTES + 1)} | _extras(file)
            return Package(expert_in(files[name], str(file)), files)
        files = _members(file)
    except OSError as error:
        raise RegreenError(f"Can't read {path}: {error.strerror}.") from error
    if (own := next((name for name in FILE_NAMES if name in files), None)) is None:
        raise RegreenError(f"{path} has no expert.yaml at its root.")
    return Package(expert_in(files[own], f"{path}: {own}"), files)


def install(package: Package, folder: Path, replaced: Expert | None) -> Path:
    """The folder appears whole or not at all, and only then does an older version go."""
    home = folder / package.expert.name
    old = home_of(replaced, folder) if replaced else None
    if home.exists() and not (old and home.samefile(old)):
        raise RegreenError(f"{home} is in the way. Move it, and install again.")
    with _writing(home):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
            new, aside = Path(staging, "new"), Path(staging, "old")
            for name, data in package.files.items():
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).write_bytes(data)
            if old:
                old.rename(aside)
            try:
                new.rename(home)
            except OSError:
                if old:
                    aside.rename(old)
                raise
    return home


def remove(expert: Expert, folder: Path) -> Path:
    home = home_of(expert, folder)
    with _writing(home):
        if home.is_dir() and not home.is_symlink():
            shutil.rmtree(home)
        else:
            home.unlink()
    return home


def home_of(expert: Expert, folder: Path) -> Path:
    """Its file, or the folder that holds only it."""
    return folder / Path(expert.path).relative_to(folder).parts[0]


def _members(path: Path) -> dict[str, bytes]:
    if path.stat().st_size > 2 * MAX_TOTAL_BYTES:
        raise RegreenError(
            f"{path} is refused: it is too large, over {2 * MAX_TOTAL_BYTES:,} bytes."
        )
    files = {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _check(path, members)
            for member in members:
                name = member.filename.replace("\\", "/").removeprefix("./")
                if name in FILE_NAMES or _EXTRAS.fullmatch(name):
                    with archive.open(member) as file:
                        files[name] = file.read(MAX_MEMBER_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise RegreenError(f"{path} is not a readable .kwx package: {error}.") from error
    return files


def _check(path: Path, members: list[zipfile.ZipInfo]) -> None:
    for member in members:
        name = repr(member.filename[:120])
        is_link = member.external_attr >> 28 == 0o12
        if is_link or _ESCAPES.search(member.filename.replace("\\", "/")):
            raise RegreenError(f"{path} is refused: {name} escapes the package's folder.")
        if len(re.findall(r"[/\\]", member.filename)) > MAX_DEPTH:
            raise RegreenError(f"{path} is refused: {name} is over {MAX_DEPTH} folders deep.")
        if member.file_size > MAX_MEMBER_BYTES:
            raise RegreenError(
                f"{path} is refused: {name} is too large, over {MAX_MEMBER_BYTES:,} bytes."
            )
        # zipfile limits what one read unpacks only for these two.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise RegreenError(f"{path} is refused: {name} is not compressed with Deflate.")
    if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_TOTAL_BYTES:
        raise RegreenError(
            f"{path} is refused: it is too large, over {MAX_MEMBERS:,} files or"
            f" {MAX_TOTAL_BYTES:,} bytes."
        )


def _extras(file: Path) -> dict[str, bytes]:
    """What lies beside the file of an expert that is a folder. Links are not followed."""
    if file != file_in(file.parent):
        return {}
    folder = file.parent.resolve()
    paths = [*folder.glob("*.md"), *folder.glob("test_cases/**/*")]
    return {
        name: path.read_bytes()
        for path in sorted(paths)
        if _EXTRAS.fullmatch(name := path.relative_to(folder).as_posix())
        and path.is_file()
        and path.resolve() == path
    }


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RegreenError(f"Can't write {path}: {error.strerror}.") from error
