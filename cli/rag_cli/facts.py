"""`nethack-rag facts`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rag_base.errors import UserError
from rag_cli import folders, options
from rag_cli.terminal import hanging, json_line, notify, progress, quoted, say

if TYPE_CHECKING:
    from rag_agent.facts.fact import Answer, Fact, Lines
    from wiki_index.lines import Line
    from wiki_index.segmenting.passages import Passage

LINES_SHOWN = 3  # where no fact is stated


def facts(
    name: Annotated[
        str | None, Argument(help="A monster, an item or a message, as the game shows it.")
    ] = None,
    index: options.Index = None,
    ask: Annotated[
        str | None, Option(help="Any question of yes or no about it.", metavar="TEXT")
    ] = None,
    check: Annotated[
        bool,
        Option("--check", help="Compare with the game's own values: all things, or NAME alone."),
    ] = False,
    policy: options.Policy = None,
    model: options.Model = None,
    checkpoint: options.Checkpoint = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Show what the agent believes and why. Each fact comes with its passage."""
    from rag_agent.runner import look_up
    from rag_agent.runner.check import check_index, things
    from rag_agent.runner.plan import plan_games
    from rag_agent.runner.resources import Resources

    if check and ask is not None:
        raise UserError("The game has no value for your own question. Give --ask or --check.")
    if name is None and not check:
        raise UserError('Give a name, or --check. Try: nethack-rag facts "floating eye"')
    [job] = plan_games(policy=policy, model=model, checkpoint=checkpoint)
    resources = Resources(index or folders.INDEX, device)
    wiki = resources.open_index()
    if name and ask is None and not check and (explanations := wiki.explanations(name)):
        _explain(name, explanations, as_json)
        return
    thing = "" if name is None else look_up.plain_name(name, wiki)
    reading = resources.facts(job)
    if check:
        from rag_cli.fact_check import show_check

        if thing and not look_up.in_game(thing):
            raise UserError(
                f"The game has no {thing!r} to compare with.{look_up.nearest_name(thing, wiki)} "
                "To see what is read of it, leave out --check."
            )
        with progress("Reading") as report:
            rows = check_index(wiki, reading, [thing] if thing else [*things()], report)
        show_check(rows, as_json)
        return

    if ask is not None:
        look_up.check_question(ask, job, reading)
    answers, lines = look_up.look_up(thing, wiki, reading, ask), wiki.all_lines(thing)
    if not (lines or look_up.in_game(thing)):
        nearest = look_up.nearest_name(thing, wiki) or " To find its name, try: nethack-rag search"
        notify(f"The index has nothing on {thing!r}, and the game has no such name.{nearest}")
    elif not lines:
        notify(f"The index has nothing on {thing!r}. Add its page with: nethack-rag index")
    if as_json:
        for fact, answer in answers.items():
            other = answer.overruled
            json_line(
                {"name": thing, "fact": fact.name, "value": answer.value}
                | quoted(_ground(answer))
                | {"assumed": answer.assumed}
                | {"overruled": other and {"value": other.value} | quoted(_ground(other))}
            )
    elif ask is not None or look_up.known_sort(thing, wiki):
        _show(thing, answers, next(iter(answers.values())).lines if ask is not None else ())
    elif lines:
        _show(thing, {fact: it for fact, it in answers.items() if it.value is not None}, lines)


def _explain(message: str, passages: "list[Passage]", as_json: bool) -> None:
    for it in passages:
        if as_json:
            json_line({"name": message, "fact": "explanation", "value": it.text} | quoted(it))
        else:
            say(it.text)
            say(f"From: {_credit(it)}", "dim")


def _credit(it: "Line | Passage") -> str:
    return ", ".join(filter(None, (it.title, it.source, it.url, it.licence)))


def _ground(answer: "Answer") -> "Line | None":
    return None if answer.value is None else next(iter(answer.grounds), None)


def _show(thing: str, answers: "dict[Fact, Answer]", nearest: "Lines") -> None:
    """Print the known facts beside their passages, then the unknown ones, then the sources.

    `nearest` are the passages to show if no fact is known.
    """
    known = {fact: answer for fact, answer in answers.items() if answer.value is not None}
    sources: dict[str, int] = {}

    def cited(lines: "Lines") -> str:
        numbers = (sources.setdefault(_credit(it), len(sources) + 1) for it in lines)
        return " ".join(f'"{it.text}" [{n}]' for it, n in zip(lines, numbers, strict=True))

    say(thing, "bold")
    width = max((len(fact.name) for fact in known), default=0)
    for fact, answer in known.items():
        value = fact.show(answer.value)
        hanging(f"  {fact.name:{width}}  ", f"{value:4}  {cited(answer.grounds)}")
        if other := answer.overruled:
            words = f"Your notes overrule {fact.show(other.value)}: {cited(other.grounds)}"
            hanging(" " * (width + 4), words)
    unknown = {fact: answer.assumed for fact, answer in answers.items() if fact not in known}
    priors = [f"{it.name} {it.show(prior)}" for it, prior in unknown.items() if prior is not None]
    if priors:
        hanging("", "Unknown, since the page is silent, so a prior is assumed:")
        hanging("  ", ", ".join(priors))
    if rest := [fact.name for fact, prior in unknown.items() if prior is None]:
        hanging("Unknown: ", ", ".join(rest))
    if nearest and not known:
        say("No passage states a fact that was asked for. The nearest:")
        for line in nearest[:LINES_SHOWN]:
            hanging("  ", cited((line,)))
    for credit, number in sources.items():
        say(f"[{number}] {credit}", "dim")
