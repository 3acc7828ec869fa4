"""Which chat model runs on this machine."""

import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path

import psutil

from chatmemory.errors import ModelError
from chatmemory.llama import store

logger = logging.getLogger(__name__)

DEFAULT_MODEL = "ggml-org/gemma-4-E2B-it-GGUF/gemma-4-E2B-it-Q4_0.gguf"
SMALL_MODEL = "ibm-granite/granite-4.0-350m"
DEFAULT_MODEL_MEMORY = 5 << 30
DEMO_BYTES = 500 << 20  # a smaller file holds well under a billion weights
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
REPO = r"\w[\w.-]*/\w[\w.-]*"


@dataclass(frozen=True)
class ChatModel:
    name: str
    path: Path

    @property
    def demo(self) -> bool:
        return self.path.stat().st_size < DEMO_BYTES


def chat_model(reference: str = "") -> ChatModel:
    """Fetches a model if need be. `reference` is a path, OWNER/REPO/FILE.gguf, a convertible OWNER/REPO, or blank."""
    if not reference:
        return _best_available()
    path = Path(os.path.expanduser(reference))  # pathlib raises for an unknown user or a closed folder
    if os.path.isfile(path):
        return ChatModel(path.name, path.resolve())
    if on_hub := re.fullmatch(rf"({REPO})/(.+\.gguf)", reference):
        return ChatModel(reference, store.downloaded(on_hub[1], on_hub[2]))
    if re.fullmatch(REPO, reference) and not reference.endswith(".gguf"):
        return ChatModel(reference, store.converted(reference, lambda fetch, to: _convert(reference, fetch, to)))
    raise ModelError(f"LLM_MODEL is neither a readable file nor OWNER/REPO/FILE.gguf on huggingface.co: {reference}")


def _best_available() -> ChatModel:
    """No failure is remembered, so each start gives the better model another chance."""
    if _memory() < DEFAULT_MODEL_MEMORY:
        reason = f"The default model needs {DEFAULT_MODEL_MEMORY >> 30} GB of memory."
    else:
        try:
            return chat_model(DEFAULT_MODEL)
        except store.DownloadFailed as error:
            reason = str(error)
    small = chat_model(SMALL_MODEL)
    logger.warning("%s Using the demo model %s instead.", reason, SMALL_MODEL)
    return small


def _convert(repo: str, fetch: store.Fetch, target: Path) -> None:
    from chatmemory.llama.convert import convert_chat_model  # slow to import, and needed once

    convert_chat_model(repo, fetch, target)


def _memory() -> int:
    total: int = psutil.virtual_memory().total
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    return min(total, int(limit)) if limit.isdigit() else total
