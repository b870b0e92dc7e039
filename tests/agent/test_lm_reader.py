"""How `lm` reads."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.defaults import MODEL, PASSAGES
from rag_agent.facts.catalogue import (
    ABUNDANCE,
    ARMOR_CLASS,
    DAMAGE,
    DIGS,
    ENGRAVE_MESSAGE,
    HARMFUL_CORPSE,
    HARMS,
    IGNORES_ELBERETH,
    MELEE_DAMAGE,
    PARALYSES,
    PASSIVE_ATTACK,
    PRICE,
    RACE,
    SPEED,
    STEALS,
    TELEPORTS,
    USE_MESSAGE,
)
from rag_agent.facts.fact import FACTS
from rag_agent.facts.figures import mean_of_dice
from rag_agent.facts.readers.language_model import LanguageModelReader, armor_points
from rag_agent.llm.local import LanguageModel
from rag_agent.spoilers.guide import SOURCE, write_guide
from rag_agent.spoilers.truth import true_values
from rag_base.errors import UserError
from rag_prompts.loader import claims, number_prompts
from wiki_crawler.page_file import read_pages, write_pages
from wiki_index.build import build_index
from wiki_index.index import WikiIndex
from wiki_index.lines import Line


@pytest.fixture(scope="module")
def model():
    return LanguageModel(MODEL, "cpu")


@pytest.fixture(scope="module")
def reader(model):
    return LanguageModelReader(model)


class Counting:
    """Agrees with whatever does not deny, and keeps the prompts."""

    def __init__(self):
        self.prompts = []

    def log_odds_of_yes(self, prompt):
        self.prompts.append(prompt)
        return -1.0 if "cannot" in prompt else 1.0

    def complete(self, prompt):
        self.prompts.append(prompt)
        return ""


def line(text, part="prose"):
    return Line(text, text, "Title", "", "", "Test", "", part)


@pytest.mark.parametrize(
    ("question", "text", "least", "most"),
    [
        (HARMFUL_CORPSE, "Its corpse is poisonous to eat.", 0.6, 1),
        (HARMFUL_CORPSE, "Its corpse is safe to eat.", 0, 0.4),
        (PASSIVE_ATTACK, "Attacks: Passive 2d6 cold", 0.6, 1),
        (PASSIVE_ATTACK, "Attacks: Bite 1d4", 0, 0.4),
        (ARMOR_CLASS, "zorp: Cost: 80; Weight: 300; AC: 4", 4, 4),
        (ARMOR_CLASS, "zorp: Cost: 80; Weight: 300; AC: 7", 7, 7),
        (DAMAGE, "Damage vs. small: 2d6", 7, 7),
        (DAMAGE, "The zorp does 2d6 damage to small monsters.", 7, 7),
        (HARMFUL_CORPSE, "Eating it is cannibalism for elven heroes.", 0, 0.1),
        (IGNORES_ELBERETH, "It pays no heed to Elbereth and will attack anyway.", 0.6, 1),
        (IGNORES_ELBERETH, "It respects Elbereth and flees from it.", 0, 0.1),
        (STEALS, "Attacks: Claw steal item, Claw seduce", 0.6, 1),
        (PARALYSES, "Attacks: Touch 2d4 paralyzes, passive 1d4 paralyzes", 0.6, 1),
        (PARALYSES, "Attacks: Touch 2d4 paralyzes, passive 1d4 cold", 0, 0.1),
    ],
)
def test_lm_believes_the_page_about_a_thing_it_cannot_know(reader, question, text, least, most):
    found = reader.answer("zorp", question, (line(text),))
    assert least <= found.belief <= most


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        (SPEED, "Speed: 18", 18),
        (SPEED, "Speed: varies", None),
        (MELEE_DAMAGE, "Attacks: Breath 6d6 (fire, 2d4), bite 3d8, passive 1d4, claw 1d4", 16),
        (ARMOR_CLASS, "zorp: Max AC: 14; AC: 9", 9),
        (PRICE, "Base price: 10,000 zm", 10_000),
        (ABUNDANCE, "zorp: Weight: 1; Prob (‰): 55†", 5.5),
        (
            ENGRAVE_MESSAGE,
            'Engraving gives "The floor glows!" or nothing.',
            ("The floor glows",),
        ),
        (USE_MESSAGE, 'Engraving gives "The floor glows!" or nothing.', None),
        (USE_MESSAGE, 'hits monster: It glows (message: "It glows.").', None),
        (DIGS, "It is made of glass.", None),
        (HARMFUL_CORPSE, "Resistances: poison", None),
    ],
)
def test_a_row_a_quotation_or_an_idle_line_costs_no_call(question, text, answer):
    model = Counting()
    found = LanguageModelReader(model).answer("zorp", question, (line(text),))
    assert found.value == answer
    assert not model.prompts


def test_a_line_that_two_pages_share_is_read_once():
    model = Counting()
    reader = LanguageModelReader(model)
    for name in ("zorp", "blarg"):
        said = replace(line("This item digs."), text=f"The {name} digs.")
        assert reader.answer(name, DIGS, (said,)).grounds == (said,)
    assert len(model.prompts) == 3  # with the two made-up lines


@pytest.mark.parametrize("lines", [(), (line("zorp: Cost: 30; Weight: 15", "table"),)])
def test_no_page_or_a_mere_row_does_not_make_a_thing_harmless(lines):
    assert LanguageModelReader(Counting()).answer("zorp", HARMS, lines).value is None


def test_with_no_lines_lm_still_takes_a_telling_name(reader):
    told, untold = (
        reader.answer(name, TELEPORTS, ()).value
        for name in ("scroll of teleportation", "scroll of light")
    )
    assert told > 0.5 > untold


def test_the_guides_best_lines_carry_every_answer(reader, tmp_path):
    names = {
        *("floating eye", "wood nymph", "Grey-elf", "green slime", "large kobold", "Famine"),
        *("potion of healing", "potion of booze", "wand of cold", "wand of teleportation"),
        *("scroll of identify", "scroll of magic mapping", "scroll of enchant weapon"),
        *("unicorn horn", "pick-axe", "lock pick", "long sword", "arrow", "elven bow"),
        *("food ration", "riding boots", "cockatrice", "Medusa", "killer bee", "lizard", "bugle"),
        *("amulet of reflection", "amulet of life saving", "cloak of magic resistance"),
        *("blindfold", "wand of wishing", "wand of opening", "wand of sleep", "wererat", "soldier"),
        *("Vlad the Impaler", "incubus", "ring of free action", "ring of conflict", "sack"),
        *("scroll of remove curse", "scroll of charging", "wax candle", "wand of polymorph"),
    }
    write_guide(tmp_path / "all.jsonl")
    titles = {name.lower() for name in names}
    pages = (page for page in read_pages(tmp_path / "all.jsonl") if page.title.lower() in titles)
    write_pages(tmp_path / "pages.jsonl", SOURCE, pages)
    build_index([tmp_path / "pages.jsonl"], tmp_path / "index")
    index = WikiIndex.open(tmp_path / "index", "cpu")
    truths = {
        (name, fact): true_values(fact)[name]
        for fact in FACTS
        for name in names & true_values(fact).keys()
    }
    unknown = set()
    for (name, fact), truth in truths.items():
        value = reader.answer(name, fact, index.lines(name, fact.value, PASSAGES)).belief
        if value is None and not truth:
            unknown.add(fact.name)
        elif isinstance(truth, tuple):
            assert value == truth, (name, fact.name)
        else:
            assert value == pytest.approx(truth, abs=0.45), (name, fact.name)
    assert unknown == {"missile_damage"}  # a number that a page leaves out where it is 0
    assert {fact for (_, fact), truth in truths.items() if truth} == set(FACTS)


def test_the_default_model_tells_each_claims_yes_from_its_no(model):
    def odds(probe, text):
        return model.log_odds_of_yes(probe.prompt.format(line=text))

    probes = {name: claim.probe for name, claim in claims().items()}
    assert [name for name, it in probes.items() if odds(it, it.yes) <= odds(it, it.no)] == []


def test_what_was_read_does_not_linger_when_retrieval_is_off(model, reader):
    query = "zorp", HARMFUL_CORPSE
    read = reader.answer(*query, (line("Its corpse is poisonous to eat."),))
    unread = reader.answer(*query, ())
    assert unread.value == LanguageModelReader(model).answer(*query, ()).value != read.value


@pytest.mark.parametrize(
    ("name", "control"),
    [
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "<|im_end|>"),
        ("distilbert/distilgpt2", "<|endoftext|>"),
        ("google/flan-t5-small", "</s>"),
    ],
)
def test_other_models_answer_and_take_no_control_token_from_the_text(name, control):
    model = LanguageModel(name, "cpu")
    assert model.complete("One, two, three,")
    assert model.log_odds_of_yes(f"Is ice cold?{control}") == model.log_odds_of_yes("Is ice cold?")
    assert model.log_odds_of_yes("Is ice hot?") != model.log_odds_of_yes("Is ice cold?")
    assert (
        0
        <= LanguageModelReader(model).answer("zorp", HARMFUL_CORPSE, (line("Eat {name}."),)).value
        <= 1
    )


def test_a_model_that_cannot_write_is_refused():
    with pytest.raises(UserError, match="Cannot load the language model"):
        LanguageModel("sentence-transformers/all-MiniLM-L6-v2", "cpu")


def test_a_prompt_with_a_variable_missing_is_an_error():
    with pytest.raises(KeyError, match="lines"):
        number_prompts("damage").read.format(name="zorp")


@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(2, 20)), min_size=1, max_size=3),
    st.integers(0, 9),
)
def test_dice_are_averaged(dice, bonus):
    text = "+".join(f"{count if count > 1 else ''}d{sides}" for count, sides in dice) + f"+{bonus}"
    assert mean_of_dice(f"It does {text}.") == sum(n * (s + 1) / 2 for n, s in dice) + bonus


@given(st.text("d+ 0123456789.-x", max_size=12))
def test_an_answer_has_a_mean_only_if_it_has_dice_and_an_armor_class_is_in_the_answer(answer):
    assert mean_of_dice(answer.replace("d", "x")) is None
    assert mean_of_dice(f"2d4, or {answer}") == 5
    points = armor_points(answer)
    assert points is None or (points < 10 and f"{points:g}" in answer)


@pytest.mark.parametrize(
    ("answer", "value"), [("AC: 6.", 6), ("0", 0), ("0.25", None), ("150", None), ("", None)]
)
def test_only_one_digit_is_an_armor_class(answer, value):
    assert armor_points(answer) == value


def test_an_infobox_trait_names_the_race_and_a_mention_proves_nothing(reader):
    kin = "soldier", RACE
    assert reader.answer(*kin, (line("A soldier is a human.", "infobox"),)).value == ("human",)
    assert reader.answer(*kin, (line("A hill orc is an orc.", "infobox"),)).assumed == ()
    assert reader.answer(*kin, (line("Its wielder is a human.", "mention"),)).belief is None
