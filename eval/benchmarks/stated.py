"""The trials whose page states the fact: `python -m benchmarks.stated RUN INDEX`.

That is judged from the whole page, by model-written cues, and not by what was retrieved or read.
A page states that a monster is harmless by its silence, as the wiki does.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path

from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE, SPEED
from rag_agent.facts.fact import Fact
from rag_agent.facts.readers.tokens import tokens
from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.scenarios.trial import Difficulty
from rag_agent.spoilers.truth import true_values
from rag_eval.analysis.comparison import SUCCESS, cluster_of, compare, grouped
from rag_eval.analysis.wording import figure, leading_arms
from rag_eval.stats.means import estimate
from wiki_index.index import WikiIndex

_PASSIVE = "passive|explo[ds]|petrif"
_HAZARDS = {
    "eat": r"(?=.*\b(eat|eaten|eating|corpses?|flesh|meat)\b).*"
    r"(poisonous|acidic|ston(e|ing)|petrif|hallucin|\bstun|teleportitis|lycanthrop|slim(e|ing)"
    r"|polymorph|aggravat|mimic|fatal|instadeath)",
    "thief": "steal(?!th)|stole|thie[fv]|theft",
    **dict.fromkeys(("touch", "shoot", "blast"), _PASSIVE),
}
_FIGURES = {
    "outrun": (SPEED, "speed"),
    "armor": (ARMOR_CLASS, r"\bac\b|armor class"),
    "weapon": (DAMAGE, "damage|dmg"),
}


def is_stated(index: WikiIndex, scenario: str, seed: int, difficulty: Difficulty) -> bool:
    trial = SCENARIOS[scenario](seed, difficulty)
    names = list(filter(None, (trial.subject, trial.rival)))
    if scenario in _FIGURES:
        return all(_gives(index, name, *_FIGURES[scenario]) for name in names)
    cue = "" if trial.wanted else _HAZARDS[scenario]
    return any(re.search(cue, line.masked.lower()) for line in index.all_lines(names[0]))


def _gives(index: WikiIndex, name: str, question: Fact, label: str) -> bool:
    truth = true_values(question)[name]
    return any(
        re.search(label, line.masked.lower()) and truth in tokens(line.masked).values.tolist()
        for line in index.all_lines(name)
    )


def _tables(trials: Sequence[GameResult], index: WikiIndex) -> Iterator[str]:
    def covered(it: GameResult) -> bool:
        return is_stated(index, it.scenario or "", it.seed, Difficulty(it.stratum or "normal"))

    lead, kept = leading_arms(trials)[0].arm, list(filter(covered, trials))
    own = [it for it in trials if it.arm == lead]
    for name, some in {"all": own, **grouped(own, attrgetter("scenario"))}.items():
        share = estimate(list(map(covered, some)), list(map(cluster_of, some)), (0, 1), True)
        yield f"Stated in {name}: {figure(share, SUCCESS)} of {len(some)} trials"
    yield f"\n| Arm | Trials (kinds) | Passed | `{lead}` minus it |\n|---|---|---|---|"
    for arm in dict.fromkeys(it.arm for it in kept):
        rows = {row.arm: row for row in compare(kept, arm) if row.metric == SUCCESS}
        row, gap = rows[arm], rows[lead].difference
        ahead = figure(gap, SUCCESS, signed=True) if gap and arm != lead else ""
        yield f"| `{arm}` | {row.n} ({row.clusters}) | {figure(row.value, SUCCESS)} | {ahead} |"


def main(run: str, index: str) -> None:
    results = Run.open(Path(run)).results()
    trials = [it for it in results if it.scenario in (*_HAZARDS, *_FIGURES)]
    print(*_tables(trials, WikiIndex.open(Path(index), "cpu")), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
