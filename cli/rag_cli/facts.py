"""`nethack-rag facts`"""

from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rag_base.errors import UserError
from rag_cli import folders, options
from rag_cli.terminal import json_line, notify, say

if TYPE_CHECKING:
    from rag_agent.facts.fact import Answer, Fact
    from wiki_index.segmenting.passages import Passage

_QUOTED = "title", "section", "text", "url", "source", "licence"
_EXCERPT = 100  # characters; --json gives the whole passage


def facts(
    name: Annotated[str, Argument(help="A monster, an item or a message, as the game shows it.")],
    index: Annotated[Path, Option(help="The index's folder.")] = folders.INDEX,
    ask: Annotated[
        str | None, Option(help="A question of yes or no, for the language model.", metavar="TEXT")
    ] = None,
    policy: Annotated[
        str | None,
        Option(help="Read as this policy does.", show_default="rules; lm with --ask or --model"),
    ] = None,
    model: Annotated[
        str | None, Option(help="The language model: a Hugging Face name or a folder.")
    ] = None,
    checkpoint: Annotated[Path | None, Option(help="Weights other than those shipped.")] = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Show what the agent reads about a monster or an item. Each fact comes with its passage."""
    from rag_agent.runner.look_up import look_up
    from rag_agent.runner.plan import plan_games
    from rag_agent.runner.resources import Resources

    usual = "rules" if ask is None and model is None else "lm"
    [job] = plan_games(policy=policy or usual, model=model, checkpoint=checkpoint)
    if ask is not None and job.policy != "lm":
        raise UserError("Only lm answers a question of your own. Leave out --policy or --ask.")
    resources = Resources(index, device)
    if ask is None and (explanations := resources.open_index().explanations(name)):
        _explain(name, explanations, as_json)
        return
    thing, answers = look_up(name, job, resources, ask)
    if not resources.open_index().all_lines(thing):
        notify(f"The index has nothing on {thing!r}. To find its name, try: nethack-rag search")
    if as_json:
        for fact, answer in answers.items():
            line = next(iter(answer.grounds), None)
            quoted = {field: line and getattr(line, field) for field in _QUOTED}
            json_line({"name": thing, "fact": fact.name, "value": answer.value, **quoted})
    else:
        _show(thing, answers)


def _explain(message: str, passages: "list[Passage]", as_json: bool) -> None:
    for it in passages:
        if as_json:
            quoted = {field: getattr(it, field) for field in _QUOTED}
            json_line({"name": message, "fact": "explanation", "value": it.text, **quoted})
        else:
            say(it.text)
            say(
                f"From: {', '.join(filter(None, (it.title, it.source, it.url, it.licence)))}", "dim"
            )


def _show(thing: str, answers: "dict[Fact, Answer]") -> None:
    """Print the known facts beside their passages, then the unknown ones, then the sources."""
    known = {fact: answer for fact, answer in answers.items() if answer.value is not None}
    width = max(len(fact.name) for fact in answers)
    say(thing, "bold")
    for fact, answer in known.items():
        quoted = "".join(f'"{shorten(it.text, _EXCERPT)}"' for it in answer.grounds[:1])
        say(f"  {fact.name:{width}}  {fact.show(answer.value):5}  {quoted}".rstrip())
    if unknown := [fact.name for fact in answers if fact not in known]:
        say(f"Unknown: {', '.join(unknown)}")
    lines = (line for answer in known.values() for line in answer.grounds[:1])
    for credit in dict.fromkeys((it.title, it.source, it.url, it.licence) for it in lines):
        say(f"From: {', '.join(filter(None, credit))}", "dim")
