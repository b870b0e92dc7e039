"""The field guide's index, for the `perfect` arm: built on first use, and then kept."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from rag_agent.spoilers.guide import write_guide
from wiki_index.build import build_index
from wiki_index.index import WikiIndex


def guide_index(like: WikiIndex, device: str) -> WikiIndex:
    """With the embedder of `like`, so that the two differ only in their text."""
    name = hashlib.sha256(like.embedder_name.encode()).hexdigest()[:12]
    folder = user_cache_path("nethack-rag", ensure_exists=True) / f"guide-{name}"
    with FileLock(f"{folder}.lock"), TemporaryDirectory() as scratch:
        pages = Path(scratch) / "guide.jsonl"
        write_guide(pages)
        # A rebuild embeds only what is new, and so also keeps up with a newer guide or model.
        build_index([pages], folder, like.embedder, device)
        return WikiIndex.open(folder, device)
