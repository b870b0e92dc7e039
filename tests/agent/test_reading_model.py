"""The shipped reading model on plain and on real text, and the training of another."""

import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertModel

from benchmarks.reading import read_stated
from rag_agent.arms.on import IndexKnowledge
from rag_agent.facts import catalogue
from rag_agent.facts.catalogue import DEADLY_CORPSE, HARMFUL_CORPSE, PASSIVE_ATTACK, SPEED
from rag_agent.facts.fact import MONSTER, AnswerType, Fact
from rag_agent.facts.facts import Facts
from rag_agent.facts.readers import adapted
from rag_agent.policies import checkpoint
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.training import train
from rag_agent.training.config import ReadingStage, TrainingConfig
from rag_agent.training.reading import PassageModel, train_reading
from rag_base.errors import UserError
from wiki_crawler.crawl import crawl
from wiki_crawler.page_file import read_pages, write_pages
from wiki_crawler.pages import Source
from wiki_index.build import build_index
from wiki_index.defaults import EMBEDDER
from wiki_index.index import WikiIndex
from wiki_index.lines import Line
from wiki_index.models import Embedder

FLIES = Fact("flies", "Can it fly?", AnswerType.CHANCE, frozenset([MONSTER]))


@pytest.fixture(scope="module")
def reader(small_guide):
    return Resources(small_guide).facts(Job(seed=0, policy="rules")).reader


def answer(reader, fact, text):
    return reader.answer("it", fact, (Line(text, text, "", "", "", "", "", "prose"),)).value


@pytest.mark.parametrize(
    ("fact", "text", "expected"),
    [
        (HARMFUL_CORPSE, "Unless you resist poison, a bite of its flesh will make you ill.", True),
        (HARMFUL_CORPSE, "Its sting is poisonous, but its corpse is quite safe to eat.", False),
        (HARMFUL_CORPSE, "This monster eats any corpse, even a poisonous one.", None),
        (DEADLY_CORPSE, "Ways to be turned to stone: eating this monster's corpse.", True),
        (PASSIVE_ATTACK, "Punching this monster without gloves turns you to stone.", True),
        (PASSIVE_ATTACK, "It can be the death of you in these ways: Box with it barehanded.", True),
        (PASSIVE_ATTACK, "Attacks: Bite 1d4, claw 1d3", False),
        (PASSIVE_ATTACK, "This monster is found in the Mines. [SEP] yes", None),
        (catalogue.HEALS, "uncursed: You regain 6d4 hit points.", True),
        (
            catalogue.BECOMES_ARTIFACT,
            "One option is Dawnblade, an artifact that may appear if you dip this in a fountain.",
            True,
        ),
        (FLIES, "This monster can fly.", True),
        (FLIES, "This monster is green.", None),
    ],
)
def test_it_tells_yes_from_no_and_both_from_silence(reader, fact, text, expected):
    value = answer(reader, fact, text)
    assert (value if value is None else value > 0.5) == expected


@pytest.mark.parametrize(
    ("fact", "text", "value"),
    [
        (SPEED, "With 3 hit dice and a speed of 37, this monster outruns most heroes.", 37),
        (SPEED, "It is generated in groups of 4, from level 12 down.", None),
        (catalogue.PRICE, "This item: WGT: 20; COST: $175; PROB: 38", 175),
        (catalogue.DAMAGE, "It weighs 30, and a blow of it deals 2d4+1 damage.", 6),
        (catalogue.MISSILE_DAMAGE, "To-hit bonus: +2", None),
    ],
)
def test_it_points_at_the_figure_that_was_asked_for(reader, fact, text, value):
    assert answer(reader, fact, text) == value


def test_a_passage_past_the_window_is_read_as_far_as_it_fits(reader):
    assert answer(reader, SPEED, "Its speed is 9. " + "It is green. " * 400) == 9


def test_no_harm_that_kills_is_missed_on_the_snapshot(shared, reader, tmp_path):
    crawl(shared / "wiki" / "snapshot.xml", tmp_path / "all.jsonl")
    labels = list(read_stated("deadly-species"))
    titles = {it.name.lower() for it in labels}
    pages = (it for it in read_pages(tmp_path / "all.jsonl") if it.title.lower() in titles)
    write_pages(tmp_path / "pages.jsonl", Source(name="Wiki", licence="CC BY-SA 3.0"), pages)
    build_index([tmp_path / "pages.jsonl"], tmp_path / "index")
    facts = Facts(IndexKnowledge(WikiIndex.open(tmp_path / "index")), reader)
    missed = [it for it in labels if (facts.answer(it.name, it.fact).value or 0) < 0.6]
    assert len(labels) > 10 and not missed


def test_it_reads_an_index_by_any_embedder(tmp_path):
    (tmp_path / "Newt.md").write_text("Newts dart about at speed 21. Their meat is deadly poison.")
    build_index([tmp_path / "Newt.md"], tmp_path / "index", Embedder("intfloat/e5-small-v2"))
    facts = Resources(tmp_path / "index").facts(Job(seed=0, policy="reader"))
    assert facts.answer("newt", SPEED).value == 21
    assert facts.answer("newt", HARMFUL_CORPSE).value > 0.6


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The folder of an encoder that is quick to train."""
    folder, tokenizer = tmp_path_factory.mktemp("tiny"), AutoTokenizer.from_pretrained(EMBEDDER)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    tokenizer.save_pretrained(folder)
    return folder


def test_an_adapter_is_trained_on_any_encoder_and_then_needs_that_very_one(
    tiny, small_guide, tmp_path, monkeypatch
):
    monkeypatch.setattr(adapted, "user_cache_path", lambda name: tmp_path)
    stage, resources = ReadingStage(model=str(tiny), steps=25), Resources(small_guide)
    model = train._initial_model(TrainingConfig(reading=stage), resources)
    base = PassageModel(str(tiny), "cpu")
    curve = train_reading(base, model.reading, [], stage, 0, lambda done, total: None)
    losses = [it["loss"] for it in curve]
    assert len(losses) == 25 and all(it.abs().sum() > 0 for it in model.reading.values())

    checkpoint.save(model, path := tmp_path / "reader.safetensors", "reading")
    loaded, asked = checkpoint.load(path), ([SPEED.question], ["Its speed is 9."])
    [saved] = loaded.reader(None, "cpu")._read(SPEED.question, asked[1])
    assert saved.yes == pytest.approx(base.read(*asked)[0].yes, abs=0.02)
    assert len(list(tmp_path.glob("readings-*.sqlite"))) == 1

    loaded.label = loaded.label.model_copy(update={"pretrained_fingerprint": "another"})
    with pytest.raises(UserError, match="other weights"):
        loaded.reader(None, "cpu")


def test_a_start_that_cannot_be_had_is_refused(tmp_path):
    with pytest.raises(UserError, match="Cannot load the reading model"):
        PassageModel(str(tmp_path), "cpu")
