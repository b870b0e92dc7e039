from unittest.mock import Mock

import numpy as np
import pytest
from langchain_core.language_models import FakeListLLM
from langchain_core.prompts import PromptTemplate
from langchain_core.runnables import RunnablePassthrough

from benchmarks import gpu
from rag_base.errors import UserError
from wiki_index.defaults import MAX_QUERY_CHARACTERS, RERANKER
from wiki_index.retriever import WikiRetriever


def test_finds_a_meaning_with_no_word_in_common(index):
    assert index.search("asking a deity for help when famished", 1)[0].title == "Prayer"


def test_finds_a_glyph_that_means_nothing_to_the_embedder(index):
    assert "marks an altar" in index.search("what is _", 1)[0].text


def test_a_named_species_keeps_its_neighbours_out(index):
    found = index.search("is a red mold safe to eat?", 3)
    assert "wholesome" in " ".join(passage.text for passage in found)
    assert all("red mold" in passage.entities for passage in found)


def test_other_versions_are_left_out_unless_asked_for(index):
    query = "what smells of cabbage?"
    assert {passage.version for passage in index.search(query, 1000)} == {""}
    assert index.search(query, 1, other_versions=True)[0].version == "SLASH'EM"


def test_more_results_than_passages_gives_each_once(index):
    found = index.search("mold", 1000, other_versions=True)
    assert sorted(each.text for each in found) == sorted(each.text for each in index.all_passages())
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


def test_a_query_as_people_type_it_gives_the_same_results(index):
    assert index.search("\ufeff  How OFTEN\tcan I\u00a0pray?\r\n") == index.search(
        "how often can i pray?"
    )


def test_bytes_that_are_no_text_do_not_stop_a_query(index):
    assert index.search("how often can I pray\udcff", 1)[0].title == "Prayer"


def test_a_batch_gives_what_single_queries_do(index):
    queries = ["how often can I pray?", "digging"]
    for query, batched in zip(queries, index.search_many(queries, 3), strict=True):
        assert [each.text for each in batched] == [each.text for each in index.search(query, 3)]


def test_a_cross_encoder_reorders_and_rescores(index):
    query = "how long should I wait before praying again?"
    reranked = index.search(query, 2, reranker=RERANKER)
    assert "thousand turns" in reranked[0].text
    assert len(reranked) == 2
    assert reranked[0].score != index.search(query, 1)[0].score


@pytest.mark.parametrize(
    ("query", "k", "cause"),
    [(" \n", 5, "empty"), ("x" * (MAX_QUERY_CHARACTERS + 1), 5, "Shorten"), ("mold", 0, "-k")],
    ids=["empty", "long", "k"],
)
def test_a_bad_query_is_refused(index, query, k, cause):
    with pytest.raises(UserError, match=cause):
        index.search(query, k)


def test_works_in_a_stock_langchain_chain(index):
    retriever = WikiRetriever(index=index, k=2)
    prompt = PromptTemplate.from_template("{context}\n\nQuestion: {question}")
    chain = {"context": retriever, "question": RunnablePassthrough()} | prompt
    assert "thousand turns" in chain.invoke("How often can I pray?").to_string()
    assert (chain | FakeListLLM(responses=["Rarely."])).invoke("How often?") == "Rarely."
    (document,) = WikiRetriever.open(index.path, k=1).invoke("How often can I pray?")
    assert document.metadata["url"] == "https://wiki.example/wiki/Prayer"
    assert document.metadata["licence"] == "CC BY-SA 3.0"


def test_a_chain_can_ask_for_the_lines_that_a_policy_gets(index):
    retriever, question = WikiRetriever(index=index), "is it safe to eat?"
    found = retriever.invoke(question, entity="a kobold corpse", k=2)
    assert [it.page_content for it in found] == [
        it.text for it in index.lines("kobold", question, 2)
    ]
    with pytest.raises(ValueError, match="top_k"):
        retriever.invoke(question, top_k=2)


def test_faiss_ranks_a_things_lines_by_their_stored_vectors(index, monkeypatch):
    ranker, question = index.line_ranker("dense"), "what does it do to me?"
    monkeypatch.setattr(index.embedder, "_encode", Mock(wraps=index.embedder._encode))
    lines = index.lines("red mold", question, None, ranker)
    assert [it.args[0] for it in index.embedder._encode.call_args_list] == [[question]]
    cosines = index.line_vectors(lines) @ index.embedder.queries([question])[0]
    assert [it.score for it in lines] == pytest.approx(sorted(cosines, reverse=True), abs=1e-4)
    assert sorted(it.text for it in lines) == sorted(it.text for it in index.all_lines("red mold"))


def test_the_device_check_passes_equal_runs_and_fails_unequal_ones(index):
    same = gpu.compare_with_cpu(index.path, "cpu")
    assert same.agrees
    assert same.overlap == 1
    run = same.reference
    times = run.embedder_device, run.faiss_device, 1, 1
    other_vectors = gpu.DeviceRun(*times, np.roll(run.vectors, 1, axis=0), run.found)
    other_results = gpu.DeviceRun(*times, run.vectors, run.found[::-1])
    assert not gpu.Comparison(run, other_vectors).agrees
    assert not gpu.Comparison(run, other_results).agrees


def test_the_gpu_agrees_with_the_cpu(index):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU")
    assert gpu.compare_with_cpu(index.path).agrees
    assert gpu.reading_difference() <= gpu.MAX_READING_DIFFERENCE
