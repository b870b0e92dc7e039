"""Send files from the driver to the nodes, through Ray's object store."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

import ray
from filelock import FileLock
from platformdirs import user_cache_path


class SharedFiles:
    def __init__(self, files: Mapping[str, Path]) -> None:
        """Put the files in the store. Each key is the relative path that it will have on a node."""
        digest = hashlib.sha256()
        self._stored: dict[str, ray.ObjectRef[bytes]] = {}
        for name, path in files.items():
            content = path.read_bytes()
            digest.update(bytes(Path(name)) + hashlib.sha256(content).digest())
            self._stored[name] = ray.put(content)
        self._digest = digest.hexdigest()[:16]

    def unpack(self) -> Path:
        """Write the files to a folder, which all of this node's workers and later runs reuse."""
        folder = user_cache_path("nethack-rag", ensure_exists=True) / f"shipped-{self._digest}"
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                draft = folder.with_suffix(".draft")
                shutil.rmtree(draft, ignore_errors=True)
                for name, content in self._stored.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(ray.get(content))
                draft.rename(folder)
        return folder
