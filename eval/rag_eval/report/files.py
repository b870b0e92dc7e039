"""Filling in the report's templates, and writing its files."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rag_base.atomic import replacing
from rag_eval.analysis import wording

_TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.filters["cells"] = wording.cells


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def write(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
