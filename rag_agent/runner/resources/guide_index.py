"""Build and cache the field guide's index, for the `perfect` arm."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

import wiki_index
from rag_agent.spoilers.guide import write_guide
from rag_base.digests import digest, source_digest
from rag_base.errors import UserError
from wiki_index.build import build_index
from wiki_index.index import WikiIndex
from wiki_index.store import ARCHIVE, is_archive


def guide_index(like: WikiIndex, device: str) -> WikiIndex:
    """Open the guide's index, built with the embedder of `like` so that only the text differs."""
    name = digest([like.embedder_name.encode()])
    folder = user_cache_path("nethack-rag", ensure_exists=True) / f"guide-{name}"
    with TemporaryDirectory() as scratch:
        write_guide(pages := Path(scratch) / "guide.jsonl")
        code = source_digest([Path(wiki_index.__path__[0])])
        recipe = digest([pages.read_bytes(), code.encode(), like.embedder.fingerprint.encode()])
        # Workers wait here in turn, so the usual way through must be short.
        with FileLock(f"{folder}.lock"):
            stamp = folder / "made-from"
            with suppress(FileNotFoundError, UserError):
                kept = WikiIndex.open(folder, device)
                if stamp.read_text() == f"{recipe} {kept.fingerprint}":
                    return kept
            if not is_archive(folder / ARCHIVE):  # it is our cache, however damaged
                (folder / ARCHIVE).unlink(missing_ok=True)
            build_index([pages], folder, like.embedder, device, replace=True)
            built = WikiIndex.open(folder, device)
            stamp.write_text(f"{recipe} {built.fingerprint}")
            return built
