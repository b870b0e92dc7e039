"""What the headline study plays."""

from dataclasses import dataclass

from rag_agent import defaults
from rag_agent.game.characters import RANDOM
from rag_agent.runner.job import Job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.players import MEMORIZER, READER
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.scenarios.edits import EDITS
from rag_agent.scenarios.trial import Family
from rag_base.settings import within
from rag_eval.studies.study import load_study

# The runs, each with its own folder and table.
PARTS = PAGES, ITEMS, EDITED, GAMES = "scenarios", "more-scenarios", "edited", "games"
ARMS = (
    *("on", "off", "irrelevant", "shuffled", "partial:0.25", "partial:0.5", "partial:0.75"),
    *("monsters", "items", "infobox", "prose", "perfect"),
)
REFERENCES = MEMORIZER, "scripted", "oracle"
REPLAYED_ARM = "scripted"  # its games favour no arm of the reader


@dataclass(frozen=True, slots=True)
class Design:
    pairs: int  # of twins, in each scenario that needs only monster, armor and weapon pages
    games: int  # for each of the two characters
    replayed: int  # games
    decisions: int  # from the start of each replayed game
    seed: int
    max_steps: int

    def __post_init__(self) -> None:
        for name in ("pairs", "games", "replayed", "decisions"):
            within(f"number for --{name}", getattr(self, name), 1, defaults.MAX_GAMES)

    def runs(self) -> dict[str, list[Job]]:
        plain = [
            name
            for name, scenario in SCENARIOS.items()
            if scenario.family is Family.PAGE and not scenario.needs_guide
        ]
        trials: dict[str, object] = {
            "arms": ARMS,
            "references": REFERENCES,
            "games": 0,
            "pairs": self.pairs,
        }
        studies: dict[str, dict[str, object]] = {
            PAGES: trials | {"scenarios": plain},
            # These have few subjects, which more trials would only repeat.
            ITEMS: trials
            | {"scenarios": [it for it in SCENARIOS if it not in plain]}
            | {"pairs": max(self.pairs // 4, 1)},
            EDITED: trials
            | {"arms": ("on", "off", "edited", "reworded"), "references": ()}
            | {"scenarios": list(EDITS)},
            GAMES: {"arms": ("on", "off"), "references": REPLAYED_ARM, "scenarios": ()}
            | {"games": self.games, "character": (defaults.CHARACTER, RANDOM)}
            | {"max_steps": self.max_steps},
        }
        return {
            name: load_study(None, settings | {"seed": self.seed}).jobs()
            for name, settings in studies.items()
        }

    def replays(self) -> list[Job]:
        """Each replay also measures its policy with nothing read, so `off` needs none."""
        reading = [plan_games(policy=READER, knowledge=arm) for arm in ARMS if arm != "off"]
        others = [plan_games(policy=it, knowledge="off", arm=it) for it in REFERENCES[:2]]
        return [job for [job] in (*reading, *others)]
