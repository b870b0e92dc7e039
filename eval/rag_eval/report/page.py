"""Writes the report's folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rag_agent.episode.record import Passage, read_record
from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_eval import wording
from rag_eval.comparison import BASELINE, SUCCESS, compare
from rag_eval.contrasts import Contrast
from rag_eval.loss_tables import Ranking, rankings
from rag_eval.losses import Losses, losses
from rag_eval.report import plots
from wiki_crawler.atomic import replacing
from wiki_crawler.errors import UserError

EXAMPLES = 2  # for each scenario, of reading that helped and of reading that hurt
LISTED_GAMES = 200
OPEN_ROWS = 12  # of a ranking; the rest are folded away


@dataclass(frozen=True, slots=True)
class Example:
    """A trial that ended otherwise with retrieval than without."""

    on: GameResult
    off: GameResult
    passages: list[Passage] | None  # None if the record is missing or damaged


@dataclass(frozen=True, slots=True)
class LossSection:
    losses: Losses
    plot: str | None  # the file's name
    rankings: list[Ranking]


def write_report(run: Run, contrasts: Sequence[Contrast]) -> Path:
    """Gives the path of the page."""
    results, folder = run.results(), run.folder / "report"
    rows = compare(results)
    trials = [row for row in rows if row.measure == SUCCESS]
    games = [row for row in rows if row.measure != SUCCESS]
    if trials:
        _write(folder / "scenarios.svg", plots.scenario_plot(trials))
    if games:
        _write(folder / "games.svg", plots.game_plot(games))
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html.jinja").render(
        manifest=run.manifest,
        player=wording.player(run.manifest),
        answer=wording.answer(results),
        caveats=wording.caveats(run.manifest, results),
        headings=wording.HEADINGS,
        trials=[wording.cells(row) for row in trials],
        games=[wording.cells(row) for row in games],
        contrast_headings=wording.CONTRAST_HEADINGS,
        contrasts=[cells for cells in map(wording.contrast_cells, contrasts) if any(cells[2:])],
        examples=_examples(results),
        sections=[
            _section(arm, folder / f"losses-{at}.svg") for at, arm in enumerate(losses(results), 1)
        ],
        open_rows=OPEN_ROWS,
        played=[result for result in results if not result.scenario][:LISTED_GAMES],
        endings=Counter(result.ending for result in results).most_common(),
        seeds=sorted(result.seed for result in results),
    )
    _write(folder / "index.html", page)
    return folder / "index.html"


def _section(arm: Losses, path: Path) -> LossSection:
    if plot := plots.loss_plot(arm):
        _write(path, plot)
    return LossSection(arm, plot and path.name, rankings(arm))


def _examples(results: Sequence[GameResult]) -> list[Example]:
    """The first few, by seed."""
    off = {(r.scenario, r.seed): r for r in results if r.arm == BASELINE}
    shown: Counter[tuple[str, bool | None]] = Counter()
    examples = []
    for on in results:
        twin = off.get((on.scenario, on.seed))
        if on.arm != "on" or not (on.scenario and twin and twin.success != on.success):
            continue
        shown[on.scenario, on.success] += 1
        if shown[on.scenario, on.success] <= EXAMPLES:
            examples.append(Example(on, twin, _cited(on)))
    return examples


def _cited(result: GameResult) -> list[Passage] | None:
    try:
        decisions = list(read_record(Path(result.record or "")))
    except (UserError, OSError):
        return None  # the figures do not depend on it, so the page says so and goes on
    cited = (it for decision in decisions for it in decision.passages if it.cited)
    return list({(it.url, it.text): it for it in cited}.values())  # one may answer two questions


def _write(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
