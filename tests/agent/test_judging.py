"""How `lm` reads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.policies.judging import ReadingJudge, mean_of_dice, points
from rag_agent.policies.language_model import LanguageModel
from rag_agent.retrieval.questions import Query, Question
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_prompts.loader import number_prompts
from wiki_crawler.errors import UserError
from wiki_index.lines import Line


@pytest.fixture(scope="module")
def resources(small_guide):
    return Resources(small_guide)


def line(text):
    return Line(text, text, "Title", "", "", "Test", "", "prose")


@pytest.mark.parametrize(
    ("question", "text", "least", "most"),
    [
        (Question.EAT, "Its corpse is poisonous to eat.", 0.6, 1),
        (Question.EAT, "Its corpse is safe to eat.", 0, 0.4),
        (Question.TOUCH, "Attacks: Passive 2d6 cold", 0.6, 1),
        (Question.TOUCH, "Attacks: Bite 1d4", 0, 0.4),
        (Question.PROTECTION, "zorp: Cost: 80; Weight: 300; AC: 4", 4, 4),
        (Question.PROTECTION, "zorp: Cost: 80; Weight: 300; AC: 7", 7, 7),
        (Question.DAMAGE, "Damage vs. small: 2d6", 7, 7),
    ],
)
def test_lm_believes_the_page_about_a_thing_it_cannot_know(resources, question, text, least, most):
    belief = resources.reading_judge(Job(seed=0).model).believe(
        Query("zorp", question), (line(text),)
    )
    assert least <= belief.value <= most


def test_what_was_read_does_not_linger_when_retrieval_is_off(resources):
    query, model = Query("zorp", Question.EAT), Job(seed=0).model
    judge = resources.reading_judge(model)
    read = judge.believe(query, (line("Its corpse is poisonous to eat."),))
    unread = judge.believe(query, ())
    assert unread == ReadingJudge(resources.models[model]).believe(query, ()) != read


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
        0 <= ReadingJudge(model).believe(Query("zorp", Question.EAT), (line("{name}"),)).value <= 1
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
def test_any_answer_is_a_number_or_no_opinion(answer):
    assert (mean_of_dice(answer) or 0) >= 0
    assert points(answer) in (None, *range(10))


@pytest.mark.parametrize(
    ("answer", "value"), [("AC: 6.", 6), ("0", 0), ("0.25", None), ("150", None), ("", None)]
)
def test_only_one_digit_is_an_armor_class(answer, value):
    assert points(answer) == value
