"""A sample of each stored format, as it was first written, still opens whole.

Never remake a sample. For a new version of a format, add a folder beside the old one.
"""

import gzip
import shutil
from pathlib import Path

import pytest

from rag_agent.episode.record import read_record
from rag_agent.episode.replay import replay
from rag_agent.llm import answer_cache
from rag_agent.llm.client import Answer
from rag_agent.policies.checkpoint import load
from rag_agent.runner.run import Run
from rag_eval.analysis.usage import save_usage, saved_usage
from rag_eval.replay.frames import replay_frames
from wiki_crawler.page_file import read_pages, read_source
from wiki_index.index import WikiIndex


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(Path(__file__).with_name("1"), tmp_path / "1")


def test_pages(samples):
    redirect, sword, newt = read_pages(samples / "pages.jsonl")
    assert read_source(samples / "pages.jsonl").name == "Sample"
    assert (redirect.title, redirect.target, newt.revision) == ("Eft", "Newt", 11)
    assert ("Weight", "40") in sword.sections[0].infoboxes[0].fields
    assert sword.sections[1].tables[0].rows == (("long sword", "40"),)


def test_an_index(samples):
    index = WikiIndex.open(samples / "index")
    assert index.search("Which corpse is safe to eat?", 1)[0].title == "Newt"
    assert index.lines("a newt", "What is its speed?", 1)[0].text == "Speed: 6"


def test_a_run_and_its_record(samples):
    run = Run.open(samples / "run")
    [game] = run.results()
    assert (run.manifest.policy, game.seed, game.turns, game.score) == ("reader", 2_000_000, 23, 2)
    assert game.milestones is None  # not recorded, which is not the same as none reached
    assert next(read_record(Path(game.record))).passages[0].title == "Long sword"
    assert len(list(replay_frames(game))) == game.steps + 1 == 31


def test_a_record_of_format_2():
    record = Path(__file__).with_name("2") / "record.jsonl.gz"
    *_, (last, turn) = ((it, memory.situation().hero.turn) for it, memory in replay(record))
    [weight] = (it for it in last.answers if (it.name, it.fact) == ("long sword", "weight"))
    assert (weight.value, last.new_facts) == (40, [])  # it was read at an earlier decision
    assert [it.text for it in weight.passages if it.cited] == ["long sword: Weight: 40"]
    assert turn == last.turn > 1


def test_a_checkpoint(samples):
    path = samples / "reader.safetensors"
    path.write_bytes(gzip.decompress((samples / "reader.safetensors.gz").read_bytes()))
    reader = load(path)
    assert (reader.label.shape.width, reader.label.stage) == (4, "sample")
    others = {name: int((it != 0.25).sum()) for name, it in reader.named_parameters()}
    assert {name: n for name, n in others.items() if n} == {"policy.heads.bias": 5}  # newer goals


def test_a_servers_calls_usage_and_answers(samples):
    stored = saved_usage(samples / "run")
    assert (stored.prompt_tokens, stored.retries, stored.cost) == (500, 1, pytest.approx(0.00052))
    assert save_usage(samples / "run", None) == stored
    answer = answer_cache.recall(samples / "answers.sqlite", answer_cache.digest("a request"))
    assert Answer.model_validate_json(answer).message.content == "rest"
