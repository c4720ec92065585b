"""Completes the addresses of the servers that memory may use."""

import os
import re
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import repository_root
from regreen_memory.settings import MemorySettings


def completed(settings: MemorySettings, root: Path) -> MemorySettings:
    if settings.provider in ("local", "none") and not settings.chroma_url:
        return settings
    from regreen_experts.models.address import address_of, ollama_address
    from regreen_experts.models.keys import key_variable_for
    from regreen_experts.models.server import ServerError

    try:
        embedder, chroma, key = "", "", settings.embedder_key_variable
        if settings.provider == "ollama":
            address = ollama_address(settings.embedder_url)
            embedder = address.url(re.sub(r"/(v1|api|api/embed)$", "", address.path))
        elif settings.provider == "openai":
            usual = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com"
            address = address_of(settings.embedder_url or usual)
            key = key or key_variable_for(address, "OPENAI")
            embedder = address.url(address.path.removesuffix("/embeddings") or "/v1")
        if settings.chroma_url:
            address = address_of(settings.chroma_url, port=8000)
            chroma = address.url(address.path)
    except ServerError as error:
        raise RegreenError(f"A server in the `memory` settings {error}.") from error
    namespace = settings.namespace or _name_of(root)
    return replace(
        settings,
        embedder_url=embedder,
        embedder_key_variable=key,
        chroma_url=chroma,
        namespace=namespace,
    )


@cache
def _name_of(root: Path) -> str:
    """The same in every teammate's clone, whether over SSH or HTTPS."""
    from regreen_experts.vcs.git import Git

    top = repository_root(root) or root
    origin = Git(top).origin().rstrip("/").removesuffix(".git")
    name = re.split("[/:]", origin)[-2:] if origin else [top.name]
    return "/".join([*name, *root.relative_to(top).parts])
