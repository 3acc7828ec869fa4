"""A real model that is small enough for tests. Assert only the structure of what it says."""

import functools

import pytest

from chatmemory.llama.chat_models import chat_model
from chatmemory.llama.store import DownloadFailed

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"


@functools.cache
def small_model_path():
    try:
        return chat_model(REPO).path
    except DownloadFailed as error:
        pytest.skip(str(error))
