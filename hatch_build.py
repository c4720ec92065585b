"""Gives the wheel its dependencies. No environment marker can tell Alpine from another Linux."""

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags


class Dependencies(MetadataHookInterface):
    def update(self, metadata):
        is_musl = any(tag.startswith("musllinux") for tag in platform_tags())
        unless_musl = [] if is_musl else self.config["unless-musl"]
        metadata["dependencies"] = [*self.config["dependencies"], *unless_musl]
