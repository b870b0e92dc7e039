"""Check and normalise the names that a user types: arms, policies, scenarios and so on."""

import re
from pathlib import Path

from rag_agent import defaults
from rag_agent.arms.registry import ARMS, PARTIAL, WITHOUT
from rag_agent.runner import plugins
from rag_agent.runner.resources.policies import POLICIES
from rag_agent.scenarios.catalogue import BUILT_IN, INSTRUCTIONS, SCENARIOS
from rag_agent.scenarios.custom import CustomScenario, read_scenario
from rag_agent.scenarios.trial import Difficulty, Family
from rag_base.errors import UserError
from rag_base.paths import expanded
from rag_base.settings import known

ALL = "all"
_SHARE = re.compile(r"(\d{0,3}\.?\d{1,4}) ?(%?)", re.ASCII)


def known_arm(typed: str) -> str:
    """Normalise an arm's name, so that "Partial: 25%" and "partial:.25" are the same arm."""
    if own := _plug_in(typed):
        return own
    name, colon, argument = (part.strip() for part in typed.partition(":"))
    name = known("knowledge arm", name, ARMS)
    if name == WITHOUT:
        if not argument:
            raise UserError(f"The arm {name} needs a page's title. Give, say, {name}:Newt.")
        return f"{name}:{' '.join(argument.split())}"
    if name != PARTIAL:
        if colon:
            raise UserError(f"The arm {name} takes no number. Give just {name}.")
        return name
    found = _SHARE.fullmatch(argument)
    if not found or (share := float(found[1]) / (100 if found[2] else 1)) > 1:
        raise UserError(f"The arm {PARTIAL} needs a share from 0 to 1. Give, say, {PARTIAL}:0.25.")
    return f"{PARTIAL}:{round(share, 4):g}"


def known_policy(typed: str) -> str:
    return _plug_in(typed) or known("policy", typed, POLICIES)


def known_protocol(typed: str) -> str:
    return known("protocol", typed, [defaults.BALROG])


def known_method(typed: str) -> str:
    return known("retrieval method", typed, defaults.METHODS)


def known_difficulty(typed: str) -> Difficulty:
    return Difficulty(known("difficulty", typed, Difficulty))


def known_scenarios(typed: str, folder: Path = Path()) -> tuple[str, ...]:
    """Expand the name of a scenario or a family, or check a user's own file in `folder`."""
    if is_custom(typed):
        path = folder / expanded(typed.strip())
        read_scenario(path)
        return (str(path),)
    name = known("scenario", typed, [*BUILT_IN, *Family, ALL])
    if name in BUILT_IN:
        return (name,)
    if name == ALL:
        return tuple(SCENARIOS)
    return tuple(it for it, scenario in BUILT_IN.items() if scenario.family == name)


def is_custom(scenario: str) -> bool:
    return scenario.strip().lower().endswith(".toml")


def has_task(scenario: str) -> bool:
    """Say whether a scenario, as `known_scenarios` names it, gives the agent a task."""
    return brings_task(read_scenario(Path(scenario)) if is_custom(scenario) else None, scenario)


def brings_task(custom: CustomScenario | None, name: str | None) -> bool:
    return bool(custom.trial(0).task) if custom else name in INSTRUCTIONS


def _plug_in(typed: str) -> str | None:
    if path := plugins.import_path(typed):
        plugins.load(path)
    return path
