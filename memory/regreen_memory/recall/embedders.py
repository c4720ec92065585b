"""What turns text into vectors: a small local model, or a server's."""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regreen_memory.masking import Gate
from regreen_memory.notes.errors import NotDownloaded, Unavailable
from regreen_memory.recall.http import joined, post
from regreen_memory.settings import MemorySettings

Vectors = NDArray[np.float32]

BUILT_IN = "Xenova/all-MiniLM-L6-v2"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MAX_TOKENS = 192


def embedder_of(
    settings: MemorySettings, warn: Callable[[str], None], gate: Callable[[], Gate]
) -> "Local | Served":
    """Its `embed` gives one row for each text, or raises Unavailable."""
    model = settings.embedder.strip().partition(":")[2]
    if settings.provider == "local":
        return Local(model or BUILT_IN, warn)
    return Served(settings, model, gate)


def download(repository: str, warn: Callable[[str], None]) -> list[str]:
    """The model's files. Once they are in the cache, nothing is asked of the network."""
    # Both libraries read these as they are imported, and report to their makers otherwise.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
    import huggingface_hub as hub

    if os.path.isdir(repository):
        return [os.path.join(repository, file) for file in _FILES]
    cached = [hub.try_to_load_from_cache(repository, file) for file in _FILES]
    if len(found := [path for path in cached if isinstance(path, str)]) == len(_FILES):
        return found
    try:
        # Offline, the download itself would retry for minutes.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, _FILES[0]), token=False, timeout=3)
    except Exception as error:
        raise NotDownloaded(f"{repository} can't be downloaded ({type(error).__name__})") from error
    warn(f"Downloading the embedding model {repository} from Hugging Face, once.")
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    return [hub.hf_hub_download(repository, file, token=False) for file in _FILES]


class Local:
    def __init__(self, repository: str, warn: Callable[[str], None]) -> None:
        self.name = f"local:{repository}"
        self._repository, self._warn = repository, warn
        self._loaded: tuple[Any, Any] | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        session, tokenizer = self._loaded = self._loaded or self._load()
        inputs = {each.name for each in session.get_inputs()}
        rows = []
        # One at a time: a quantised model gives a text other values in another batch.
        for text in texts:
            ids = list(tokenizer.encode(text, padding=None, truncation=None).ids)
            ids = ids if len(ids) <= _MAX_TOKENS else [*ids[: _MAX_TOKENS - 1], ids[-1]]
            row = np.array([ids], dtype=np.int64)
            feed = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
            rows.append(session.run(None, {name: feed[name] for name in inputs})[0][0].mean(axis=0))
        return _unit(rows)

    def _load(self) -> tuple[Any, Any]:
        if find_spec("onnxruntime") is None:
            raise NotDownloaded(
                "onnxruntime is not installed, and may have no build for this platform or Python"
            )
        try:
            model, vocabulary = download(self._repository, self._warn)
            import onnxruntime  # type: ignore[import-untyped]
            from tokenizers import Tokenizer

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 3
            # Leave cores to the tests that a repair runs.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            options.intra_op_num_threads = max(1, min(4, (os.cpu_count() or 1) // 2))
            session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            return session, Tokenizer.from_file(vocabulary).compile()
        except Unavailable:
            raise
        except Exception as error:
            reason = str(error).partition("\n")[0]
            raise Unavailable(f"{self._repository} could not be loaded: {reason}") from error


class Served:
    """Ollama, or an OpenAI-compatible endpoint."""

    def __init__(self, settings: MemorySettings, model: str, gate: Callable[[], Gate]) -> None:
        self._model, self._is_ollama = model, settings.provider == "ollama"
        self._key_variable, self._gate = settings.embedder_key_variable, gate
        route = "/api/embed" if self._is_ollama else "/embeddings"
        self._url = joined(settings.embedder_url, route)
        self.name = f"{settings.provider}:{model}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        body = {"model": self._model, "input": self._gate().masked_data(list(texts))}
        reply = post(self.name, self._url, body, os.environ.get(self._key_variable, "").strip(), 60)
        try:
            if self._is_ollama:
                rows = reply["embeddings"]
            else:
                data = sorted(reply["data"], key=lambda item: item.get("index", 0))
                rows = [item["embedding"] for item in data]
            if len(rows) != len(texts):
                raise ValueError(f"{len(rows)} vectors for {len(texts)} texts")
            return _unit(rows)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Unavailable(f"{self.name} sent no embeddings: {error!r}") from error


def _unit(rows: Any) -> Vectors:
    vectors = np.asarray(rows, dtype=np.float32)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError("not a list of vectors")
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit
