"""Find the files that a plug-in depends on: the user's own modules, weights and settings.

Weights are told by the file's name alone, so a log is never taken for an input. They may lie in or
beside a module's package, or at a path that stands in it as a string or an environment variable.
A file of settings must itself be named there, or the study beside the plug-in would be pinned too.
"""

# ruff: noqa: PTH112, PTH113
# Unlike the methods of Path, `isfile` and `isdir` accept any string.

import ast
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from itertools import product
from os.path import isdir, isfile
from pathlib import Path

from rag_base.paths import expanded

_WEIGHTS = re.compile(
    r".*\.(pth?|bin|ckpt|safetensors|gguf|onnx|np[yz]|pkl|pickle|joblib|h5)"
    r"|.*weights\.(json|toml|ya?ml|txt|csv)"
)
_SETTINGS = re.compile(r".+\.(toml|ya?ml|ini|cfg|conf)")
_TEXT = re.compile(r".+\.(jsonl?|txt|[ct]sv|md|xml|jinja2?|j2)")  # which may as well be an output
_READS, _WRITES = re.compile(r"open|(read|load).*"), re.compile(r"(write|dump|save|to_).*")
_WRITING_MODE = re.compile(r"[bt]?([wax]|r[bt]?\+)[bt+]*")
_LOG = re.compile(r"(?<![a-z])logs?(?![a-z])", re.IGNORECASE)  # which may be an array or a pickle
_THIS_PROJECT = re.compile(r"rag_(agent|base|cli|eval|prompts)|wiki_(crawler|index)")


def plugin_files(packages: Iterable[Path]) -> dict[str, Path]:
    """Find the files of these modules or packages, each under a name that holds no full path."""
    queue = [it for it in packages if not _THIS_PROJECT.fullmatch(it.name)]
    files: dict[str, Path] = {}
    for package in queue:
        inside = contents(package)
        modules = {name: path for name, path in inside.items() if path.suffix == ".py"}
        nodes = [node for path in modules.values() for node in _syntax(path)]
        queue += [it for it in _own_imports(nodes) if it not in queue]
        near = [*inside.items(), *_beside_or_named(package, nodes)]
        settings = _settings(nodes)
        inputs = [it for it in near if _WEIGHTS.fullmatch(it[0]) or it[1].name in settings]
        for name, path in (*modules.items(), *(it for it in inputs if not _LOG.search(it[0]))):
            while files.setdefault(name, path.resolve()) != path.resolve():
                name += " (another)"
    return files


def contents(source: Path) -> dict[str, Path]:
    """List a file, or those in a folder, by their paths from its parent. Skip hidden ones."""
    paths = (path for path in (source, *sorted(source.rglob("*"))) if path.is_file())
    return {
        str(path.relative_to(source.parent)): path
        for path in paths
        if not any(it[0] == "." or it == "__pycache__" for it in path.relative_to(source).parts)
    }


def _syntax(path: Path) -> Iterable[ast.AST]:
    try:
        return ast.walk(ast.parse(path.read_bytes()))
    except (SyntaxError, ValueError):  # Python could not import it either
        return ()


def _is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _own_imports(nodes: Iterable[ast.AST]) -> Iterator[Path]:
    """Find the top-level modules and packages imported, even late, that are not installed."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module.partition(".")[0])
    for name in sorted(names - sys.stdlib_module_names - {"__main__"}):
        spec = sys.modules[name].__spec__ if sys.modules.get(name) else find_spec(name)
        if spec and not _THIS_PROJECT.fullmatch(name):
            places = map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))
            yield from (it for it in places if not _is_installed(it))


def _strings(nodes: Iterable[ast.AST]) -> set[str]:
    """Give the strings among the nodes, with its file in place of an environment variable."""
    constants = {it.value for it in nodes if isinstance(it, ast.Constant)}
    strings = {it for it in constants if isinstance(it, str) and re.search(r"\w", it)}
    # A variable that names a folder, such as HOME, says little about where the weights are.
    return {
        os.environ[it] if it.isidentifier() and isfile(os.getenv(it, "")) else it for it in strings
    }


def _settings(nodes: Sequence[ast.AST]) -> set[str]:
    """Name the files of settings that the code mentions, and other text that it only reads."""
    assigned = defaultdict[str, set[str]](set)
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            assigned[ast.unparse(target)] |= _strings(ast.walk(node.value))
    read, written = set[str](), set[str]()
    for call in (it for it in nodes if isinstance(it, ast.Call)):
        verb = ast.unparse(call.func).rpartition(".")[2]
        variables = (it for it in ast.walk(call) if isinstance(it, ast.Name | ast.Attribute))
        given = _strings(ast.walk(call)).union(*(assigned[ast.unparse(it)] for it in variables))
        if _WRITES.fullmatch(verb) or (verb == "open" and any(map(_WRITING_MODE.fullmatch, given))):
            written |= given
        elif _READS.fullmatch(verb):
            read |= given
    found = {
        *filter(_SETTINGS.fullmatch, _strings(nodes)),
        *filter(_TEXT.fullmatch, read - written),
    }
    return {Path(it).name for it in found}


def _beside_or_named(package: Path, nodes: Iterable[ast.AST]) -> Iterator[tuple[str, Path]]:
    """List the files beside a package, those that its strings name, and those in such folders."""
    named = map(expanded, sorted(_strings(nodes)))
    places = [] if _is_installed(package) else [(package.parent, Path())]
    for base, path in (*places, *product((package.parent, Path()), named)):
        within = sorted((base / path).glob("[!.]*")) if isdir(base / path) else ()
        for file in (path, *(path / it.name for it in within)):
            if isfile(base / file):
                parts = file.parts[1:][-2:] if file.is_absolute() else file.parts
                yield "/".join(it for it in parts if it != ".."), base / file
