import re
from dataclasses import replace

import pytest
from nle import nethack

from rag_agent.facts.catalogue import ABUNDANCE, ARMOR_CLASS, HARMS, MELEE_DAMAGE, WEIGHT
from rag_agent.facts.fact import FACTS
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import towards
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Condition
from rag_agent.spoilers import splits, truth
from rag_agent.spoilers.effects import CORPSE_EFFECTS, EXTRA_DAMAGE
from rag_agent.spoilers.guide import write_guide
from rag_agent.spoilers.library import all_kinds, all_species
from wiki_crawler.page_file import read_pages, read_source
from wiki_crawler.pages import Page

SPECIES = {species.name: species for species in all_species()}
SIGNS = {
    "turns the eater to stone": "You turn to stone",
    "turns the eater to slime": "You don't feel very well",
    "kills the eater at once": "instantly fatal",
    "infects the eater with lycanthropy": "You are a were",
    "makes the eater aggravate monsters": "was a bad idea",
    "stuns the eater": Condition.STUNNED,
    "leaves the eater helpless, mimicking gold": "temptation to mimic",
    "polymorphs the eater": "change coming over you",
    "causes hallucination": Condition.HALLUCINATING,
    "takes away an intrinsic": "You feel slower",
    "takes away intrinsic speed, or grants it": "velocity suddenly seems",
}


def test_the_structs_agree_with_what_nle_exposes():
    for number in range(nethack.NUMMONS):
        known = nethack.permonst(number)
        read = SPECIES[known.mname]
        if not known.mname.startswith("were"):
            assert (read.speed, read.weight, read.nature) == (known.mmove, known.cwt, known.mflags2)
    for kind in all_kinds():
        known = nethack.objclass(kind.number)
        assert (kind.weight, kind.cost) == (known.oc_weight, known.oc_cost)
    assert len(SPECIES) == 378


@pytest.mark.parametrize(
    ("effect", "name"), [(e, n) for e, names in CORPSE_EFFECTS.items() for n in names]
)
def test_each_written_corpse_effect_happens_in_the_game(level, effect, name):
    meal = f"""OBJECT: ('%', "corpse"), (1,2), montype: "{name}", uncursed"""
    if SPECIES[name].symbol == "P":
        meal = f'OBJECT: "glob of {name}", (1,2), uncursed'
    hunted = effect.endswith("lycanthropy")  # a des file's corpse would be of the animal form
    if hunted:
        meal = f"""MONSTER: ('@', "{name}"), (2,2), hostile, paralyzed: 127"""
    sturdy, sign = Command("#levelchange\r", (("level", "20"),)), SIGNS[effect]
    for seed in range(2_000_000, 2_000_020):  # a corpse may be rotten, and an effect left to luck
        game = level(meal, [sturdy], seed=seed)
        while hunted and game.observation.monsters and not game.over:
            game.perform(
                Command(
                    towards(game.observation.hero.position, game.observation.monsters[0].position)
                )
            )
        if hunted:
            game.perform(Command("l"))
        reply = game.perform(Command("e", (("here; eat", "y"), ("Continue", "y"))))
        # An infection is silent, but wizard mode lists it among the attributes.
        said = "  ".join(game.perform(Command("\x18")).window if hunted else reply.messages)
        if sign in said if isinstance(sign, str) else game.observation.hero.has(sign):
            return
    pytest.fail(f"{name}: {said}")


def test_weapon_damage_agrees_with_the_wikis_table(shared):
    text = (shared / "wiki" / "snapshot.xml").read_text()
    compared = set()
    for kind in (kind for kind in all_kinds() if kind.group == "weapon"):
        row = re.search(
            rf"\| \[\[(?:[^|\]]*\|)?{kind.name}(?: \(.*\))?\]\]\n(?:\|.*\n){{4}}\| (.*)\n\| (.*)\n",
            text,
        )
        for large, dice in enumerate(row.groups() if row else ()):
            terms = [
                (int(n or 1), int(s)) if s else (int(n), 1)
                for n, s in re.findall(r"(?=[\dd])(\d*)(?:d(\d+))?", dice)
            ]
            assert truth.mean(terms) == truth.mean(truth.damage(kind, bool(large))), kind.name
            compared.add(kind.name)
    assert {
        name for table in EXTRA_DAMAGE for names in table.values() for name in names
    } <= compared


def test_a_shared_look_has_the_mean_of_its_kinds_and_a_shuffled_class_has_nothing():
    assert truth.true_values(ARMOR_CLASS)["crude chain mail"] == 4
    for look in ("riding boots", "combat boots"):
        assert truth.true_values(HARMS)[look] == pytest.approx(2 / 7)
        assert truth.true_values(ARMOR_CLASS)[look] == 1
    assert truth.true_values(WEIGHT)["gray stone"] == pytest.approx((500 * 10 + 280) / 38)
    names = {name for fact in FACTS for name in truth.true_values(fact)}
    assert not names & {"ruby potion", "oak wand", "wooden ring", "oval amulet", "red spellbook"}


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("soldier ant", 5 + 7.5),
        ("gnome", 3.5),
        ("dwarf", 4.5 + 3.5),  # armed
        ("werejackal", 5),  # in human form
        ("red dragon", 13.5 + 2.5 + 2.5),  # without its breath
        ("flaming sphere", 14),
        ("yellow light", 0),
        ("gelatinous cube", 5),
    ],
)
def test_a_round_of_melee_counts_only_blows(name, damage):
    assert truth.true_values(MELEE_DAMAGE)[name] == damage


@pytest.mark.parametrize(
    ("category", "count"),
    [("potion", 26), ("scroll", 22), ("wand", 24), ("ring", 28), ("amulet", 9)],
)
def test_the_oracle_lists_each_random_kind_of_a_class_once(category, count):
    kinds = ExactReader(truth.true_values).kinds(category)
    shares = [truth.true_values(ABUNDANCE)[name] for name in kinds]
    assert (len(kinds), sum(shares)) == (count, pytest.approx(100))


def test_a_fifth_is_held_out_and_a_tenth_kept_for_validation():
    for things, split_of in ((all_species(), splits.of_species), (all_kinds(), splits.of_kind)):
        assigned = [split_of(thing) for thing in things]
        assert assigned.count("evaluation") / len(things) == pytest.approx(0.2, abs=0.015)
        assert assigned.count("validation") / len(things) == pytest.approx(0.1, abs=0.015)
    seeds = 999_999, 1_000_000, 1_999_999, 2_000_000
    assert [*map(splits.of_seed, seeds)] == ["evaluation", "validation", "validation", "training"]


def test_the_field_guide_has_a_page_for_everything_and_says_what_it_is(tmp_path):
    count = write_guide(tmp_path / "guide.jsonl")
    pages = {p.title: p for p in read_pages(tmp_path / "guide.jsonl") if isinstance(p, Page)}
    assert count == len(pages)
    assert {thing.name.lower() for thing in (*all_species(), *all_kinds())} <= {
        title.lower() for title in pages
    }
    assert read_source(tmp_path / "guide.jsonl").name == "Field guide"
    blob = pages["Acid blob"].sections[0]
    assert ("Attacks", "Passive 1d8 acid") in blob.infoboxes[0].fields
    assert "its corpse is acidic" in blob.paragraphs[1]


@pytest.mark.parametrize("category", Category)
def test_a_fact_on_any_class_of_item_has_true_values(category):
    weight = replace(WEIGHT, applies_to=frozenset([category]))
    assert truth.true_values(weight).keys() & {it.name for it in all_kinds()}
