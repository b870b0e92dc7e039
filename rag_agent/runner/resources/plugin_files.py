"""Find the files that a plug-in depends on, by reading its source.

They are its own modules, the user's modules that those import, and the weights and data files
whose paths stand as strings in any of them.
"""

# ruff: noqa: PTH112, PTH113
# Unlike the methods of Path, `isfile` and `isdir` accept any string.

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from os.path import isdir, isfile
from pathlib import Path

from rag_base.paths import expanded

_WEIGHTS = re.compile(r".*\.(pth?|bin|ckpt|safetensors|gguf|onnx|np[yz]|pkl|pickle|joblib|h5)")
_TEXT = re.compile(r".*\.(json|toml|ya?ml|txt|csv)")
_WRITE_MODE = re.compile(r"[wax][bt+]*")
_THIS_PROJECT = re.compile(r"rag_(agent|base|cli|eval|prompts)|wiki_(crawler|index)")


def plugin_files(packages: Iterable[Path]) -> dict[str, Path]:
    """Find the files of these modules or packages, each under a name that holds no full path."""
    queue = [it for it in packages if not _THIS_PROJECT.fullmatch(it.name)]
    files: dict[str, Path] = {}
    for package in queue:
        for name, path in contents(package).items():
            found = [(name, path)] if path.suffix == ".py" or _WEIGHTS.fullmatch(path.name) else []
            if path.suffix == ".py" and (tree := _parse(path)):
                queue += [it for it in dict.fromkeys(_own_imports(tree)) if it not in queue]
                found += _named_files(_strings_read(tree), package.parent, Path(name).parent)
            for label, file in found:
                while files.setdefault(label, file.resolve()) != file.resolve():
                    label += " (another)"
    return files


def contents(source: Path) -> dict[str, Path]:
    """List a file, or those in a folder, by their paths from its parent. Skip hidden ones."""
    paths = (path for path in (source, *sorted(source.rglob("*"))) if path.is_file())
    return {
        str(path.relative_to(source.parent)): path
        for path in paths
        if not any(it[0] == "." or it == "__pycache__" for it in path.relative_to(source).parts)
    }


def _parse(path: Path) -> ast.Module | None:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # Python could not import it either
        return None


def _own_imports(tree: ast.Module) -> Iterator[Path]:
    """Find the top-level modules and packages imported, even late, that are not installed."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module.partition(".")[0])
    for name in sorted(names - sys.stdlib_module_names - {"__main__"}):
        spec = sys.modules[name].__spec__ if sys.modules.get(name) else find_spec(name)
        if spec and not _THIS_PROJECT.fullmatch(name):
            places = map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))
            yield from (it for it in places if not {"site-packages", "dist-packages"} & {*it.parts})


def _strings_read(tree: ast.Module) -> set[str]:
    """Collect the strings that may be paths, but for those of files that the module writes."""
    targets = [it for it in map(_write_target, ast.walk(tree)) if it]
    variables = set(map(ast.unparse, targets))
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in variables:
            targets.append(node.value)
    written = {it for it in _strings(targets) if _TEXT.fullmatch(it)}
    strings = _strings([tree]) - written
    return strings | {os.environ[it] for it in strings & {*os.environ} if isfile(os.environ[it])}


def _write_target(node: ast.AST) -> ast.AST | None:
    match node:
        case ast.Call(ast.Attribute(path, "write_text" | "write_bytes" | "touch")):
            return path
        case ast.Call(ast.Attribute(path, "open")) | ast.Call(ast.Name("open"), [path, *_]):
            return path if any(map(_WRITE_MODE.fullmatch, _strings([node]))) else None
    return None


def _strings(trees: Iterable[ast.AST]) -> set[str]:
    constants = (
        it.value for tree in trees for it in ast.walk(tree) if isinstance(it, ast.Constant)
    )
    return {it for it in constants if isinstance(it, str) and re.search(r"\w", it)}


def _named_files(strings: set[str], top: Path, inner: Path) -> Iterator[tuple[str, Path]]:
    """Look beside the module, in the current folder, and in the folders that the strings name."""
    paths = list(map(expanded, sorted(strings)))
    data = [it for it in paths if _WEIGHTS.fullmatch(it.name) or _TEXT.fullmatch(it.name)]
    for base, start in ((top, inner), (top, Path()), (Path(), Path())):
        for folder in (start, *(start / it for it in paths if isdir(base / start / it))):
            found = [folder / it for it in data if isfile(base / folder / it)]
            weights = (it for it in (base / folder).glob("*") if _WEIGHTS.fullmatch(it.name))
            # A folder named alone is a saved model, and a bare suffix ends a computed name.
            whole = folder != start and not any(_WEIGHTS.fullmatch(it.name) for it in found)
            found += sorted(folder / it.name for it in weights if whole or it.suffix in strings)
            for path in found:
                parts = path.parts[1:][-2:] if path.is_absolute() else path.parts
                yield "/".join(it for it in parts if it != ".."), base / path
