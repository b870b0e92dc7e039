"""Files that travel from the driver to a node through Ray's object store."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import ray
from filelock import FileLock
from platformdirs import user_cache_path


@dataclass(frozen=True, slots=True)
class SharedFiles:
    name: str  # of the file or folder
    digest: str
    files: "dict[Path, ray.ObjectRef[bytes]]"

    @classmethod
    def of(cls, source: Path) -> Self:
        """Without hidden files and bytecode, such as a model's `.git`."""
        source, digest, files = source.absolute(), hashlib.sha256(), {}
        for path in (source, *sorted(source.rglob("*"))):
            inner = path.relative_to(source)
            if path.is_file() and not any(p[0] == "." or p == "__pycache__" for p in inner.parts):
                name, content = source.name / inner, path.read_bytes()
                digest.update(bytes(name) + hashlib.sha256(content).digest())
                files[name] = ray.put(content)
        return cls(source.name, digest.hexdigest()[:16], files)

    def unpack(self) -> Path:
        """Once for all of a node's workers, and for later runs."""
        folder = user_cache_path("nethack-rag", ensure_exists=True) / f"shipped-{self.digest}"
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                draft = folder.with_suffix(".draft")
                shutil.rmtree(draft, ignore_errors=True)
                for name, content in self.files.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(ray.get(content))
                draft.rename(folder)
        return folder / self.name
