"""What a user can change about memory. Importing this is cheap."""

from typing import Annotated

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0)]
Count = Annotated[int, Meta(ge=1)]


class MemorySettings(Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True
    """False turns off both capture and recall."""
    capture: bool = True
    recall: bool = True

    embedder: str = "local"
    """`local`, `local:NAME`, `ollama:NAME`, `openai:NAME` or `none`."""
    embedder_url: str = ""
    """Memory takes this and `chroma_url` as whole URLs; the facade completes what users type."""
    embedder_key_variable: str = ""
    """The environment variable whose key the embedder is sent, if it is to get one."""
    chroma_url: str = ""
    namespace: str = ""
    """The project's name on the Chroma server. By default it comes from the git remote."""

    vector_weight: Share = 0.6
    """The cosine's share of a score; the rest is lexical."""
    min_score: Share = 0.45
    verified_weight: Weight = 1.2
    hit_weight: Weight = 0.05
    rejected_weight: Weight = 2.0
    max_notes: Count = 6
    max_characters: Count = 3000
    deadline: Weight = 3.0
    duplicate_score: Share = 0.82

    def __post_init__(self) -> None:
        provider, _, model = self.embedder.strip().lower().partition(":")
        if provider not in ("local", "none") and not (provider in ("ollama", "openai") and model):
            raise ValueError(
                f"{self.embedder!r} is not local, none, local:NAME, ollama:NAME or openai:NAME"
            )

    @property
    def provider(self) -> str:
        return self.embedder.strip().lower().partition(":")[0]

    @property
    def captures(self) -> bool:
        return self.enabled and self.capture

    @property
    def recalls(self) -> bool:
        return self.enabled and self.recall
