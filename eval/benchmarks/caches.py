"""Time a causal model's decisions with its key-value caches and without.

The rules play, so that the situations are those of a sound game, and the model is asked at each.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rag_agent.agent import Resigned
from rag_agent.facts.facts import Evidence
from rag_agent.llm.local import LanguageModel
from rag_agent.llm.prefix_cache import PrefixCache
from rag_agent.memory.situation import Situation
from rag_agent.policies.lm.choosing import ChoosingPolicy
from rag_agent.policies.lm.prompting import Mode, Prompting
from rag_agent.policies.policy import Choice, Policy
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.skills.option import Option
from rag_agent.spoilers.splits import FIRST_VALIDATION_SEED
from rag_base.errors import UserError
from rag_eval.analysis.wording import PLAIN, SHARE, figure
from rag_eval.stats.means import proportion, ratio

GAMES, DECISIONS = 6, 25


class Timing(NamedTuple):
    seconds: float
    computed: int  # tokens
    choice: Choice


class _TimingPolicy:
    """Plays one game by the rules, and times the model at each decision, starting with no cache."""

    def __init__(self, model: LanguageModel, decisions: int) -> None:
        if not model.cache:
            raise UserError("An encoder-decoder model keeps no cache. Give a causal one.")
        self._model, self._decisions, self._rules = model, decisions, RulesPolicy()
        self._kept = model.cache.empty()
        self._choosers = [ChoosingPolicy(model, Prompting(mode=Mode.CHOOSE)) for _ in range(2)]
        self.pairs: list[tuple[Timing, Timing]] = []

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        if len(self.pairs) == self._decisions:
            raise Resigned("enough was timed")

        def timed(chooser: ChoosingPolicy, cache: PrefixCache) -> Timing:
            self._model.cache, before, started = cache, cache.computed, time.perf_counter()
            choice = chooser.choose(situation, options, evidence)
            return Timing(time.perf_counter() - started, cache.computed - before, choice)

        # The baseline too keeps its cache within a decision, as any generation does.
        cached, fresh = map(timed, self._choosers, (self._kept, self._kept.empty()))
        played = self._rules.choose(situation, options, evidence)
        if cached.choice.exchanges:
            self.pairs.append((cached, fresh))
            for chooser in self._choosers:
                chooser.taken(options[played.index], situation)
        return played


class _TimingResources(Resources):
    timing: _TimingPolicy

    def policy(self, job: Job) -> Policy:
        return self.timing


def main(model: str, index: Path, games: int = GAMES, decisions: int = DECISIONS) -> None:
    """Print the seconds and tokens of a decision, and how often the choice is the same."""
    resources, played = _TimingResources(index), []
    with TemporaryDirectory() as scratch:
        for seed in range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + games):
            resources.timing = _TimingPolicy(resources.language_model(model), decisions)
            result = play_job(Job(seed=seed), resources, Path(scratch, "game.jsonl"))
            assert not result.traceback, result.traceback
            played.append(resources.timing.pairs)
    counts, pairs = list(map(len, played)), [pair for game in played for pair in game]
    print(f"{len(played)} games, {len(pairs)} decisions")
    seconds = [[sum(pair[side].seconds for pair in game) for game in played] for side in (0, 1)]
    for side, name in enumerate(("With the caches", "Without")):
        tokens = sum(pair[side].computed for pair in pairs) / len(pairs)
        print(f"{name}: {figure(ratio(seconds[side], counts), PLAIN)} s, {tokens:.0f} tokens")
    print(f"Times as fast: {figure(ratio(seconds[1], seconds[0]), PLAIN)}")
    same = sum((a.choice.index, a.choice.goal) == (b.choice.index, b.choice.goal) for a, b in pairs)
    print(f"The same choice: {figure(proportion(same, len(pairs)), SHARE)}")
