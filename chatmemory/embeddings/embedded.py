"""A local model, in this process."""

import shutil
import subprocess
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

from chatmemory.conf import Options
from chatmemory.embeddings.base import Embedder, Vectors
from chatmemory.embeddings.encoder import Encoder
from chatmemory.errors import ModelError
from chatmemory.llama.store import cached, downloaded

MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
RECIPE = ("converting.py", "encoder.py", "modernbert.py")  # when one of them changes, the model is converted again


class EmbeddedEmbedder(Embedder):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.name = options.embedding_model or MODEL

    def _load(self) -> None:
        if self.name != MODEL:
            raise ModelError(f"With the embedded embedder, EMBEDDING_MODEL must be {MODEL}.")
        files = [downloaded(MODEL, name) for name in ("config.json", "tokenizer.json", "model.safetensors")]
        recipe = zlib.crc32(b"".join(Path(__file__).with_name(name).read_bytes() for name in RECIPE))
        converted = cached(MODEL, f"encoder-{recipe:08x}", lambda fetch, target: _convert(files, target))
        try:
            self.encoder = Encoder(converted, files[-1])
        except Exception as error:  # the libraries share no narrower class
            raise _unusable(type(error).__name__, files) from error

    def _embed(self, texts: Sequence[str], query: bool) -> Vectors:
        return self.encoder.encode(texts)


def _convert(files: list[Path], target: Path) -> None:
    command = [sys.executable, "-P", "-m", "chatmemory.embeddings.converting", *map(str, files), str(target)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        raise _unusable(run.stderr.strip().rpartition("\n")[-1] or "its conversion was killed", files)
    for outdated in files[0].parent.glob("encoder-*"):
        shutil.rmtree(outdated, ignore_errors=True)


def _unusable(cause: str, files: list[Path]) -> ModelError:
    return ModelError(f"Could not load the embedder ({cause}). To fetch it again, delete {files[0].parent}.")
