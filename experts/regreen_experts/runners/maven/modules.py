"""The modules of a Maven build, and which of them need building again."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from regreen_experts.core.sources import Sources

_MODULE = re.compile(r"<(?:module|subproject)>\s*([^<]*?)\s*</")
_ARTIFACT = re.compile(r"<artifactId>\s*([^<\s]+)")
_PARENT = re.compile(r"(?s)<parent>.*?</parent>")
_MANAGED = re.compile(r"(?s)<dependencyManagement>.*?</dependencyManagement>")
_PROFILE = re.compile(r"(?s)<profile>.*?</profile>")


def modules_of(sources: Sources, top: str) -> dict[str, tuple[str, ...]]:
    """By the folder of each, however deep, the profiles without which it is not built."""
    modules: dict[str, tuple[str, ...]] = {top: ()}
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        text = _text(sources, folder)
        parts = [(_PROFILE.sub("", text), "")]
        # Only Maven can tell whether a profile turns itself on.
        parts += ((own, "") for own in _PROFILE.findall(text) if "<activation>" in own)
        parts += ((own, _name(own)) for own in _PROFILE.findall(text))
        for part, profile in parts:
            for name in _MODULE.findall(part):
                path = posixpath.join(folder, re.sub(r"[^/]*\.xml$", "", name))
                own = posixpath.normpath(path).removesuffix(".")
                is_inside = not own.startswith("../") and own not in modules
                if is_inside and sources.exists(posixpath.join(own, "pom.xml")):
                    modules[own] = (*modules[folder], *filter(None, [profile]))
                    waiting.append(own)
    del modules[top]
    return modules


def _name(profile: str) -> str:
    found = re.search(r"<id>\s*([^<\s]+)", profile)
    return found[1] if found else ""


def outdated_classes(sources: Sources, modules: Collection[str], copy: Path) -> Iterator[Path]:
    """The folders of classes that were built before those of a module which they use.

    Maven sees that only within one build, and a class keeps the constants that it was built with.
    """
    poms = {module: _text(sources, module) for module in modules}
    names = {own: _ARTIFACT.findall(_PARENT.sub("", text))[:1] for own, text in poms.items()}
    named = {own: set(_ARTIFACT.findall(_MANAGED.sub("", text))) for own, text in poms.items()}
    built = {module: _last_built(copy / module / "target/classes") for module in modules}
    for module in modules:
        used, waiting = {module}, [module]
        while waiting:
            wanted = named[waiting.pop()]
            waiting += (more := {own for own in modules if wanted.intersection(names[own])} - used)
            used |= more
        newest = max((built[own] for own in used - {module}), default=0)
        for name in ("classes", "test-classes") if newest else ():
            if 0 < _last_built(folder := copy / module / "target" / name) < newest:
                yield folder


def _last_built(folder: Path) -> int:
    return max((file.stat().st_mtime_ns for file in folder.rglob("*.class")), default=0)


def _text(sources: Sources, folder: str) -> str:
    text = sources.data(posixpath.join(folder, "pom.xml")).decode(errors="replace")
    return re.sub(r"(?s)<!--.*?-->|<configuration>.*?</configuration>", "", text)
