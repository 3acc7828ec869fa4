"""Model files in the user's cache folder. Only the first use of a model needs the network."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import filelock
import platformdirs

from chatmemory.errors import ModelError

PROBE_SECONDS = 5

Fetch = Callable[[str], Path]  # downloads one file of a repository; all of them land in one folder


class DownloadFailed(ModelError):
    pass


def models_folder() -> Path:
    return platformdirs.user_cache_path("chatmemory", appauthor=False) / "models"


def downloaded(repo: str, filename: str) -> Path:
    """One file of a Hugging Face repository."""
    return cached(repo, filename, lambda fetch, target: fetch(filename).replace(target))


def converted(repo: str, convert: Callable[[Fetch, Path], object]) -> Path:
    """The GGUF file that `convert(fetch, target)` writes from a repository's files, which are then deleted."""
    return cached(repo, "converted.gguf", convert)


def cached(repo: str, filename: str, build: Callable[[Fetch, Path], object]) -> Path:
    """What `build(fetch, target)` writes, the first time that any process asks for it."""
    folder = models_folder() / repo.replace("/", "--")
    path = folder / filename.replace("/", "--")
    if path.exists():
        return path
    # An interrupted start leaves its files here for the next one, and never half a model at `path`.
    staging = folder / "partial"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "lock"):
            if not path.exists():
                build(lambda name: _download(repo, name, staging), staging / "whole")
                (staging / "whole").replace(path)
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise DownloadFailed(f"Could not save {repo} in {folder}: {error.strerror or error}.") from None
    return path


def _download(repo: str, filename: str, folder: Path) -> Path:
    import httpx2
    import huggingface_hub as hub
    from huggingface_hub import errors

    try:
        # The download retries for a long time, and then hides why it failed.
        size = hub.get_hf_file_metadata(hub.hf_hub_url(repo, filename), timeout=PROBE_SECONDS).size or 0
        if size > 50e6:
            print(f"Fetching the model {repo} ({size / 1e6:,.0f} MB). This happens once.", file=sys.stderr, flush=True)
        return Path(hub.hf_hub_download(repo, filename, local_dir=folder))
    except errors.HfHubHTTPError as error:
        cause = f"huggingface.co answered HTTP {error.response.status_code} for {filename}"
    except errors.HFValidationError:
        cause = "that is not the name of a repository"
    except (httpx2.HTTPError, ConnectionError, errors.LocalEntryNotFoundError, errors.FileMetadataError):
        cause = "huggingface.co can't be reached, and the first start needs a network connection"
    except (RuntimeError, errors.XetDownloadError):
        cause = "the transfer broke off"
    raise DownloadFailed(f"Could not fetch the model {repo}: {cause}.")
