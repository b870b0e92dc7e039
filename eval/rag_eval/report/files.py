"""Write the files of reports, and refuse to replace a user's own."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from rag_base.atomic import write
from rag_base.errors import UserError


def write_all(folder: Path, files: Mapping[str, str], signature: str) -> None:
    check_replaceable(folder, files, signature)
    for name, text in files.items():
        write(folder / name, text)


def check_replaceable(folder: Path, names: Iterable[str], signature: str) -> None:
    """Refuse unless each of these files is absent or ours.

    A page is ours if it holds the signature, and a plot or a table if it lies beside such a page.
    """
    present = [folder / name for name in names if (folder / name).exists()]
    pages = [path for path in present if path.suffix in (".html", ".md")]
    unsigned = [path for path in pages if signature.encode() not in path.read_bytes()]
    if foreign := unsigned if pages else present:
        raise UserError(f"{foreign[0]} may be your own file. Move it away, and run this again.")
