"""Check a user's options for a language model, and fill in the defaults."""

from pathlib import Path

from rag_agent import defaults
from rag_agent.policies.lm.prompting import Mode, Prompting, read_prompts
from rag_base.errors import UserError
from rag_base.settings import known, within
from wiki_index.models import resolve_device


def known_mode(typed: str) -> Mode:
    return Mode(known("mode", typed, Mode))


def default_model(prompting: Prompting, device: str) -> str:
    """Pick the large model only to choose on a GPU. A judge does well with the small one."""
    local_chooser = prompting.mode is Mode.CHOOSE and not prompting.served
    on_gpu = local_chooser and resolve_device(device) == "cuda"
    return defaults.GPU_MODEL if on_gpu else defaults.MODEL


def plan_prompting(
    has_task: bool,
    mode: str | None = None,
    served: bool = False,
    guided: bool | None = None,
    prompts: Path | None = None,
    think: int | None = None,
    look_ups: int | None = None,
    context: int | None = None,
) -> Prompting:
    """Check the options. A local model with no task and no other option judges by default."""
    given = {"guided": guided, "prompts": prompts, "think": think}
    given |= {"look_ups": look_ups, "context": context}
    given = {name: value for name, value in given.items() if value is not None}
    if mode is None:
        mode = Mode.CHOOSE if has_task or served or given else Mode.JUDGE
    if (mode := known_mode(mode)) is Mode.JUDGE and (has_task or given):
        what = "task" if has_task else f"--{next(iter(given)).replace('_', '-')}"
        raise UserError(f"A judge takes no {what}. Give --mode choose, or leave --mode out.")
    prompting = Prompting.model_validate(
        given
        | {"mode": mode, "served": served, "prompts": read_prompts(prompts) if prompts else ()}
    )
    within("length of a thought", prompting.think, 0, defaults.MAX_THINK)
    within("number of look-ups", prompting.look_ups, 0, defaults.MAX_LOOK_UPS)
    within("context", prompting.context, defaults.MIN_CONTEXT, defaults.MAX_CONTEXT)
    if 2 * prompting.think > prompting.context:
        raise UserError(
            f"A thought must fit half the prompt. Give --context {2 * prompting.think} or more."
        )
    return prompting
