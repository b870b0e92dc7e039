"""Give the results of only those trials whose page states the fact that decides them.

That is judged from the whole page, by model-written cues, and not by what was retrieved or read.
A page states that a monster is harmless only if it lists attacks that lack the hazard, or calls the
corpse safe. Silence states nothing.
"""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Annotated

from typer import Argument

from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, SPEED
from rag_agent.facts.fact import Fact
from rag_agent.facts.readers.small.tokens import tokens
from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.scenarios.trial import Difficulty, Trial, is_wanted
from rag_agent.spoilers.truth import true_values
from rag_base.errors import UserError
from rag_eval.analysis.comparison import (
    SUCCESS,
    cluster_of,
    compare,
    grouped,
    leading_arms,
    task_of,
)
from rag_eval.analysis.wording import figure
from rag_eval.stats.means import estimate
from rag_eval.studies.headline.tables import read_games
from wiki_index.index import WikiIndex

_CORPSE = r"(?=.*\b(eat|eaten|eating|corpses?|flesh|meat)\b).*"
_SAFE_CORPSE = _CORPSE + r"(?<!not )\b(safe|safely|harmless|no (ill|adverse|harmful) effects?)\b"
_HAZARDS = {
    "eat": _CORPSE + r"(poisonous|acidic|ston(e|ing)|petrif|hallucin|\bstun|teleportitis|lycanthrop"
    r"|slim(e|ing)|polymorph|aggravat|mimic|fatal|instadeath)",
    "thief": "steal(?!th)|stole|thie[fv]|theft",
    **dict.fromkeys(("touch", "shoot", "blast"), "passive|explo[ds]|petrif"),
}
_NUMBERS = {  # the fact that decides the scenario, and a cue for its label
    "outrun": (SPEED, "speed"),
    "armor": (ARMOR_CLASS, r"\bac\b|armor class"),
    "weapon": (DAMAGE, "damage|dmg"),
}


def is_stated(index: WikiIndex, scenario: str, trial: Trial) -> bool:
    """Say whether the pages on a trial's subject, and on its rival, give the deciding fact."""
    names = list(filter(None, (trial.subject, trial.rival)))
    if scenario in _NUMBERS:
        return all(_gives_number(index, name, *_NUMBERS[scenario]) for name in names)
    lines, hazard = index.all_lines(names[0]), re.compile(_HAZARDS[scenario], re.IGNORECASE)
    if not trial.wanted:
        return any(hazard.search(line.masked) for line in lines)
    if scenario == "eat":
        return any(re.search(_SAFE_CORPSE, line.masked.lower()) for line in lines)
    attacks = " ".join(filter(None, (line.field("Attacks") for line in lines)))
    return bool(attacks) and not hazard.search(attacks)


def _gives_number(index: WikiIndex, name: str, fact: Fact, label: str) -> bool:
    truth = true_values(fact)[name]
    return any(
        re.search(label, line.masked.lower()) and truth in tokens(line.masked).values.tolist()
        for line in index.all_lines(name)
    )


def _trial_of(result: GameResult) -> Trial:
    trial = SCENARIOS[result.scenario or ""](result.seed, Difficulty(result.stratum or "normal"))
    if trial.subject != result.subject:
        raise UserError("The scenarios have changed since these trials. Play them again.")
    return trial


def _tables(trials: Sequence[GameResult], index: WikiIndex) -> Iterator[str]:
    lead = leading_arms(trials)[0].arm
    own = [it for it in trials if it.arm == lead]
    stated = {task_of(it) for it in own if is_stated(index, it.scenario or "", _trial_of(it))}
    monsters = (it for it in own if it.scenario in _HAZARDS)
    twins = grouped(
        monsters, lambda it: "harmless twins" if is_wanted(it.seed) else "harmful twins"
    )
    for name, some in {"all": own, **twins, **grouped(own, attrgetter("scenario"))}.items():
        found = [task_of(it) in stated for it in some]
        share = figure(estimate(found, list(map(cluster_of, some)), (0, 1), True), SUCCESS)
        yield f"Stated in {name}: {sum(found)} of {len(some)} trials, {share}"
    yield f"\n| Arm | Trials (kinds) | Passed | `{lead}` minus it |\n|---|---|---|---|"
    kept = [it for it in trials if task_of(it) in stated]
    for arm in dict.fromkeys(it.arm for it in kept):
        rows = {row.arm: row for row in compare(kept, arm) if row.metric == SUCCESS}
        row, gap = rows[arm], rows[lead].difference
        ahead = figure(gap, SUCCESS, signed=True) if gap and arm != lead else ""
        yield f"| `{arm}` | {row.n} ({row.clusters}) | {figure(row.value, SUCCESS)} | {ahead} |"


def main(
    trials: Annotated[Path, Argument(help="A run, or a table of the headline study (.csv).")],
    index: Annotated[Path, Argument(help="The index that the trials read.")],
) -> None:
    """Print the results of only those trials whose page states the fact."""
    stored = trials.suffix == ".csv"
    results = read_games(trials.parent, trials.stem) if stored else Run.open(trials).results()
    results = [it for it in results if it.scenario in (*_HAZARDS, *_NUMBERS)]
    if not leading_arms(results):
        raise UserError(f"{trials} has no trial with retrieval. Play some: nethack-rag ablate")
    print(*_tables(results, WikiIndex.open(index, "cpu")), sep="\n")
