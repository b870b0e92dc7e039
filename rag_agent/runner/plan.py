"""Turns what a user asked for into jobs. Names and numbers are checked here, once."""

import re
from pathlib import Path

from rag_agent import defaults
from rag_agent.game.characters import short_form
from rag_agent.game.levels import read_des
from rag_agent.retrieval.arms import ARMS, PARTIAL
from rag_agent.runner.job import Job
from rag_agent.runner.resources import POLICIES
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.settings import known
from wiki_crawler.errors import UserError

_SHARE = re.compile(r"(\d{0,3}\.?\d{1,4}) ?(%?)", re.ASCII)


def known_arm(typed: str) -> str:
    """Its one spelling, so that "Partial: 25%" and "partial:.25" are the same arm."""
    name, colon, number = (part.strip() for part in typed.partition(":"))
    name = known("knowledge arm", name, ARMS)
    if name != PARTIAL:
        if colon:
            raise UserError(f"The arm {name} takes no number. Give just {name}.")
        return name
    found = _SHARE.fullmatch(number)
    if not found or (share := float(found[1]) / (100 if found[2] else 1)) > 1:
        raise UserError(f"The arm {PARTIAL} needs a share from 0 to 1. Give, say, {PARTIAL}:0.25.")
    return f"{PARTIAL}:{round(share, 4):g}"


def plan_games(
    *,
    seed: int = 0,
    games: int = 1,
    policy: str = defaults.POLICY,
    model: str = defaults.MODEL,
    knowledge: str = "on",
    arm: str | None = None,
    character: str = defaults.CHARACTER,
    scenario: str | None = None,
    des: Path | None = None,
    max_steps: int = defaults.MAX_STEPS,
) -> list[Job]:
    """Jobs for the seeds from `seed` to `seed + games - 1`."""
    if scenario is not None and des is not None:
        raise UserError("A scenario brings its own level. Give --scenario or --des, not both.")
    for name, value, least, most in (
        ("seed", seed, 0, defaults.MAX_SEED),
        ("number of games", games, 0, defaults.MAX_GAMES),
        ("step limit", max_steps, 1, defaults.MAX_SEED),
    ):
        if not least <= value <= most:
            raise UserError(f"The {name} is {value}. Give one from {least} to {most:,}.")
    knowledge = known_arm(knowledge)
    first = Job(
        seed=seed,
        policy=known("policy", policy, POLICIES),
        model=model.strip(),
        knowledge=knowledge,
        arm=arm or knowledge,
        character=short_form(character),
        scenario=None if scenario is None else known("scenario", scenario, SCENARIOS),
        des=read_des(des) if des else "",
        max_steps=max_steps,
    )
    return [first.model_copy(update={"seed": seed + number}) for number in range(games)]
