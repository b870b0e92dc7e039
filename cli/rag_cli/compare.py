"""`nethack-rag compare`"""

from typing import Annotated

from typer import Argument

from rag_cli import options
from rag_cli.terminal import json_line, paragraphs, show_table


def compare(
    first: Annotated[str, Argument(help="A run's folder, or FOLDER:ARM.")],
    second: Annotated[str, Argument(help="The same, for what the first is compared with.")],
    as_json: options.Json = False,
) -> None:
    """Compare two arms or runs. Prints the first minus the second on the seeds that both played,
    and what else differs between them. A run with no arm named stands for the other run's arm, or
    else for its main one, usually `on`.
    """
    from rag_eval.analysis.comparison import SUCCESS
    from rag_eval.analysis.pairing import compare_arms
    from rag_eval.report import exports, tables

    found = compare_arms(first, second)
    rows = [row for both in found.metrics.values() for row in both]
    paragraphs(found.sentences(), as_notice=as_json)
    if as_json:
        more = {"unpaired": found.unpaired, "differs": found.differs}
        json_line(*(fields | more for fields in exports.figure_fields(rows)))
        return
    show_table(*tables.difference_table(found))
    if SUCCESS in found.metrics:
        show_table(*tables.twin_table(rows, found.names))
    if found.differs:
        cells = [(name, *map(str, values)) for name, values in found.differs.items()]
        show_table(("", *found.names), cells, "What differs between them")
