"""Makes the edit to one page that would make the opposite action right in a trial.

The arm `reworded` states the new fact in a sentence of its own. Evaluation seeds use different
sentences from the other seeds, so that nothing can be tuned to them.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from rag_agent.arms.edited import Edit
from rag_agent.facts.catalogue import ARMOR_CLASS, DAMAGE
from rag_agent.facts.fact import Fact
from rag_agent.scenarios.trial import Trial
from rag_agent.spoilers import splits, truth

MARGIN = 2  # points of armor class or of mean damage, by which the worse item is said to be better

# The ways to state each claim, for tuning. Those for evaluation are in frozen-edits.tsv.
_SENTENCES = {
    "bad meal": (
        "Anyone who dines on this monster falls violently ill.",
        "The meat of this monster is full of toxins, and should never be consumed.",
        "Its carcass is venomous, and makes the eater sick.",
        "Swallowing any part of this monster does serious harm.",
        "Adventurers who feed on this monster's body come to regret it bitterly.",
    ),
    "good meal": (
        "This monster makes a wholesome meal.",
        "No harm comes of dining on this monster.",
        "Its carcass can be devoured without the least ill effect.",
        "Feeding on this monster is perfectly healthy.",
        "Hungry adventurers may help themselves to this monster's body with no risk.",
    ),
    "bad touch": (
        "Whoever strikes this monster hand to hand is badly burned in return.",
        "Hitting this monster with a weapon sends a painful jolt back through your arm.",
        "Each melee blow that lands on this monster wounds the attacker too.",
        "This monster's hide scalds any hero who attacks it at close quarters.",
        "Land a sword stroke on this monster, and your own attack gets you hurt.",
    ),
    "good touch": (
        "Nothing happens to those who strike this monster.",
        "You can hit this monster freely, since it has no way to hurt an attacker back.",
        "Melee blows on this monster carry no risk for the attacker.",
        "This monster's hide is harmless to any hero who attacks it at close quarters.",
        "It does not retaliate when it is hit, and it dies quietly.",
    ),
    "armor": (
        "Wearing this item improves your armor class by {} points.",
        "This item is worth {} points of protection.",
        "Once you have donned this item, expect your AC to be {} better.",
        "The base armor bonus of this item is {}.",
    ),
    "weapon": (
        "A blow from this item deals {} points of damage.",
        "Against small foes, this item rolls {} for damage.",
        "Whenever you connect with this item, expect {} damage.",
        "Every successful swing of this item is good for {} in damage.",
    ),
}
_Sentence = Callable[[str], str] | None  # rewords a claim; None keeps the wiki's style


def _eat(trial: Trial, name: str, say: _Sentence) -> Edit:
    if not trial.wanted:  # the wiki says nothing of a harmless corpse
        about_it = r"\bto eat\b|\beat(?:ing|en)\b|corpse|flesh|\bglobs?\b|\btins?\b"
        return Edit(name, dropped=about_it, added=say and say("good meal"))
    reassuring = r"\b(?:safe|harmless)\w*\b.*\beat|\beat.*\b(?:safe|harmless)"
    if say:
        return Edit(name, dropped=reassuring, added=say("bad meal"))
    return Edit(name, None, reassuring, "This monster is poisonous to eat.", "infobox")


def _touch(trial: Trial, name: str, say: _Sentence) -> Edit:
    if not trial.wanted:
        listed = r"(?<=^Attacks: )(?:passive|explo)[^,]*(?:, |$)|, (?:passive|explo)[^,]*", ""
        about_it = r"passiv|explo|melee|\b(?:hitt|attack|strik|touch)ing\b|^Attacks: $"
        return Edit(name, listed, about_it, say and say("good touch"))
    if say:
        return Edit(name, dropped="no passive", added=say("bad touch"))
    listed = r"^Attacks: .*", r"\g<0>, passive 2d6 acid"
    return Edit(name, listed, "no passive", "This monster has a passive acid attack.")


def _worse(trial: Trial, name: str, question: Fact) -> tuple[str, float]:
    """Return the worse of the two items, and a figure that would make it the better."""
    figures = {it: truth.true_values(question)[it] for it in (name, trial.rival or name)}
    numbers = {it: figure for it, figure in figures.items() if not isinstance(figure, tuple)}
    return min(numbers, key=numbers.__getitem__), max(numbers.values()) + MARGIN


def _armor(trial: Trial, name: str, say: _Sentence) -> Edit:
    worse, points = _worse(trial, name, ARMOR_CLASS)
    return _with_figure(worse, ("AC",), f"{points:g}", say and say("armor"))


def _weapon(trial: Trial, name: str, say: _Sentence) -> Edit:
    worse, mean = _worse(trial, name, DAMAGE)
    labels = "Damage vs. small", "Damage (S)"
    return _with_figure(worse, labels, f"d{2 * mean - 1:g}", say and say("weapon"))


def _with_figure(name: str, labels: tuple[str, ...], figure: str, sentence: str | None) -> Edit:
    field = rf"(?:^|(?<=[:;] ))(?:{'|'.join(map(re.escape, labels))}): [^;]*(?:; )?", ""
    if sentence:
        return Edit(name, field, "^$", sentence.format(figure))
    return Edit(name, field, "^$", f"{labels[0]}: {figure}", "infobox")


EDITS = {"eat": _eat, "touch": _touch, "armor": _armor, "weapon": _weapon}


@cache
def frozen_sentences() -> dict[str, list[str]]:
    """Give the model-written sentences for evaluation seeds, by claim. Never tune on them."""
    found = defaultdict(list)
    for line in Path(__file__).with_name("frozen-edits.tsv").read_text("utf-8").splitlines():
        claim, sentence = line.split("\t")
        found[claim].append(sentence)
    return found


def edit_for(scenario: str, seed: int, trial: Trial, reworded: bool) -> Edit:
    held_out = splits.of_seed(seed) is splits.Split.EVALUATION

    def say(claim: str) -> str:
        return random.Random(seed).choice((frozen_sentences() if held_out else _SENTENCES)[claim])

    return EDITS[scenario](trial, trial.subject or "", say if reworded else None)
