"""Turn what a user asked for into jobs. Names and numbers are checked here, once."""

from datetime import datetime
from pathlib import Path
from typing import Any

from rag_agent import defaults
from rag_agent.arms.registry import EDITING
from rag_agent.game.characters import RANDOM, short_form
from rag_agent.game.levels import read_des
from rag_agent.policies.lm.prompting import Prompting
from rag_agent.policies.tasks import task_words
from rag_agent.runner.job import Job, Retrieval
from rag_agent.runner.plan.language_model import default_model, plan_prompting
from rag_agent.runner.plan.names import (
    brings_task,
    is_custom,
    known_arm,
    known_difficulty,
    known_method,
    known_policy,
    known_protocol,
)
from rag_agent.runner.resources.policies import READER, TRAINED
from rag_agent.scenarios.catalogue import BUILT_IN
from rag_agent.scenarios.custom import read_scenario
from rag_agent.scenarios.edits import EDITS
from rag_agent.scenarios.trial import Difficulty
from rag_base.errors import UserError
from rag_base.settings import known, within
from wiki_index.models import model_name


def _check_balrog(character: str | None, max_steps: int, custom: object) -> None:
    if custom or max_steps != defaults.BALROG_STEPS or short_form(character or RANDOM) != RANDOM:
        raise UserError(
            f"BALROG's rules are whole games of {defaults.BALROG_STEPS:,} steps with a random "
            "character. Leave out the character, step limit, scenario, level and task."
        )


def plan_games(
    *,
    seed: int = 0,
    games: int = 1,
    policy: str | None = None,
    model: str | None = None,
    knowledge: str = "on",
    arm: str | None = None,
    character: str | None = None,
    scenario: str | None = None,
    des: Path | None = None,
    max_steps: int | None = None,
    passages: int = defaults.PASSAGES,
    method: str = defaults.METHODS[0],
    embedder: str | None = None,
    index_name: str = "",
    difficulty: str = Difficulty.NORMAL,
    checkpoint: Path | None = None,
    protocol: str | None = None,
    task: str | None = None,
    may_finish: bool = True,
    max_decisions: int | None = None,
    interactive: bool = False,
    device: str = "auto",
    **prompting: Any,
) -> list[Job]:
    """Make jobs for the seeds from `seed` to `seed + games - 1`.

    `prompting` is for `plan_prompting`. Any of it, a `model` or a task means `lm`, if no policy
    is named. `device` only picks the default model.
    """
    if scenario is not None and des is not None:
        raise UserError("A scenario brings its own level. Give --scenario or --des, not both.")
    within("seed", seed, 0, defaults.MAX_SEED)
    within("number of games", games, 0, defaults.MAX_GAMES)
    within("number of passages", passages, 1, defaults.MAX_PASSAGES)
    if max_steps is None:
        max_steps = defaults.MAX_STEPS if protocol is None else defaults.BALROG_STEPS
    within("step limit", max_steps, 1, defaults.MAX_SEED)
    knowledge, custom = known_arm(knowledge), None
    if scenario is not None and is_custom(scenario):
        custom = read_scenario(Path(scenario.strip()))
        scenario = custom.name
    elif scenario is not None:
        scenario = known("scenario", scenario, BUILT_IN)
    if protocol is not None:
        protocol = known_protocol(protocol)
        _check_balrog(character, max_steps, scenario or des or task or interactive)
    has_task = task is not None or interactive or brings_task(custom, scenario)
    if policy is None:
        chooser = READER if checkpoint else defaults.POLICY  # the rules would ignore its network
        policy = "lm" if model is not None or prompting or has_task else chooser
    if (policy := known_policy(policy)) != "lm" and prompting:
        raise UserError(f"{policy} is no language model. Give --policy lm, or no options for one.")
    if not has_task and (max_decisions is not None or not may_finish):
        raise UserError("--no-finish and --max-decisions serve only a task. Add --task.")
    if max_decisions is not None:
        within("limit on decisions", max_decisions, 1, defaults.MAX_SEED)
    if knowledge in EDITING and games and scenario not in EDITS:
        raise UserError(
            f"The arm {knowledge} has no edit for {scenario or 'full games'}. "
            f"Play it only in these scenarios: {', '.join(EDITS)}."
        )
    if policy not in TRAINED and checkpoint:
        raise UserError(f"{policy} takes no checkpoint. Give it to one of: {', '.join(TRAINED)}.")
    usual = RANDOM if protocol else defaults.CHARACTER
    lm_settings = plan_prompting(has_task, **prompting) if policy == "lm" else Prompting()
    first = Job(
        seed=seed,
        policy=policy,
        checkpoint=checkpoint and str(checkpoint.resolve()),
        model=default_model(lm_settings, device) if model is None else model.strip(),
        prompting=lm_settings,
        knowledge=knowledge,
        retrieval=Retrieval(
            passages=passages,
            method=known_method(method),
            embedder=embedder and model_name(embedder),
            index=index_name,
        ),
        arm=arm or knowledge,
        character=short_form(usual if character is None else character),
        scenario=scenario,
        custom=custom,
        difficulty=known_difficulty(difficulty),
        des=read_des(des) if des else "",
        max_steps=max_steps,
        protocol=protocol,
        task="" if task is None else task_words(task),
        may_finish=may_finish,
        max_decisions=max_decisions,
        interactive=datetime.now().isoformat() if interactive else "",
    )
    return [first.model_copy(update={"seed": seed + number}) for number in range(games)]
