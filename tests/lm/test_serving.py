"""A model on a server: the real thing, and every way in which one fails."""

import gzip
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from string import ascii_letters

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from rag_agent.episode.record import read_record
from rag_agent.llm.api_key import api_key, key_advice
from rag_agent.llm.call_log import Call, Outcome
from rag_agent.llm.served import SAMPLE, ServedModel, answer_among, served_identity, served_name
from rag_agent.policies.lm.server import Server, base_url
from rag_agent.policies.policy import PromptTooLong
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import Unfinished, UserError
from rag_eval.analysis.decision_summary import replay_decisions
from rag_eval.analysis.usage import Price, read_price, save_usage, usage

KEY = "a-secret-key"
SEED = 1_000_000


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("NETHACK_RAG_API_KEY", KEY)


@pytest.fixture
def served(stand_in, room, tmp_path):
    """Play a task of one question against the stand-in."""

    def play(*replies, out="run", games=1, workers=1, **terms):
        stand_in.replies += replies
        jobs = plan_games(
            seed=SEED, games=games, model="stand-in", served=True, knowledge="off", des=room,
            task="pick up the spear", max_decisions=2,
        )  # fmt: skip
        resources = Resources(Path(), server=Server(stand_in.url, **terms))
        return list(Run.create(jobs, resources, tmp_path / out).play(jobs, resources, workers))

    return play


def choices(result):
    return [decision.choice for decision in read_record(Path(result.record))]


def everything_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return b"".join(
        gzip.decompress(it.read_bytes()) if it.suffix == ".gz" else it.read_bytes() for it in files
    )


def test_llama_cpp_plays_and_a_repeated_run_costs_one_call(llama, cli, room, tmp_path):
    def play(out):
        done = cli(
            "play", "--server", llama, "--no-retrieval", "--des", room, "--seed", SEED,
            "--task", "pick up the spear", "--max-decisions", 2, "--unguided", "--look-ups", 0,
            "--price", "1/2", "--out", tmp_path / out, "--json",
            XDG_CACHE_HOME=str(tmp_path / "cache"),
        )  # fmt: skip
        assert done.returncode == 0, done.stderr
        assert KEY not in done.stdout + done.stderr
        games = [json.loads(line) for line in done.stdout.splitlines()]
        return games, json.loads((tmp_path / out / "usage.json").read_text()), done.stderr

    games, first, said = play("first")
    assert [(it["mode"], it["ending"], it["invalid_answers"]) for it in games] == [
        ("choose", "quit", 0)
    ]
    assert first["calls"] == 2  # a sample of the weights, and the choice
    assert 0 < first["latency_p50"] <= first["latency_p99"]
    cost = (first["prompt_tokens"] + 2 * first["completion_tokens"]) / 1e6
    assert first["cost"] == pytest.approx(cost)
    assert cost > 0
    assert "tokens a second" in said
    again, second, _ = play("second")
    assert (second["calls"], second["cached"]) == (1, 1 + first["cached"])
    assert [it["turns"] for it in again] == [it["turns"] for it in games]
    assert KEY.encode() not in everything_in(tmp_path)


def test_the_console_gives_llama_cpp_a_task_and_records_what_it_did(llama, browser, room, tmp_path):
    command = ["env", "--default-signal"]  # the tests may be under nohup
    command += [Path(sys.executable).with_name("nethack-rag"), "console", "--server", llama]
    command += ["--no-retrieval", "--des", room, "--seed", str(SEED), "--unguided"]
    command += ["--look-ups", "0", "--port", "0", "--no-browser", "--out", tmp_path / "games"]
    homes = {f"XDG_{it}_HOME": str(tmp_path) for it in ("DATA", "CACHE")}
    with (
        subprocess.Popen(command, env=os.environ | homes, stdout=subprocess.PIPE, text=True) as it,
        browser.new_page() as page,
    ):
        try:
            page.goto(it.stdout.readline().split()[-1])
            page.fill("#task", "pick up the spear")
            page.click("#give")
            expect(page.locator("#current-task")).to_have_text("Task: pick up the spear")
            page.click("#step")
            expect(page.locator("#decision-title")).to_contain_text("Decision 2,")
            chosen = page.inner_text(".chosen .words")
            page.click("#step")
            expect(page.locator("#messages .action").last).to_contain_text(chosen)
            it.send_signal(signal.SIGHUP)
            assert it.wait(30) == 0
        finally:
            it.kill()
    [record] = tmp_path.glob("games/*.jsonl.gz")
    _, decision = read_record(record)
    assert (decision.task, decision.choice) == ("pick up the spear", chosen)
    assert "pick up the spear" in decision.exchanges[-1].prompt and decision.exchanges[-1].valid
    [usage] = tmp_path.glob("games/*-calls/usage.json")
    assert json.loads(usage.read_text())["prompt_tokens"] > 100
    assert KEY.encode() not in everything_in(tmp_path)


def test_llama_cpp_writes_judges_and_says_when_a_prompt_is_too_long(llama, monkeypatch):
    server = Server(llama)
    model = ServedModel(served_name(server, None), server, "")
    assert "Paris" in model.write("What is the capital of France?", 16)
    assert model.log_odds_of_yes("Repeat this word: yes") > model.log_odds_of_yes(
        "Repeat this word: no"
    )
    with pytest.raises(PromptTooLong, match="lower --context"):
        model.write("word " * 5000, 4)
    monkeypatch.setenv("NETHACK_RAG_API_KEY", "another-key")
    with pytest.raises(UserError, match="refused the key"):
        ServedModel("small", server, "").write("Hello", 1)


def test_429_and_5xx_are_tried_again_after_a_wait(served, stand_in, tmp_path):
    [result] = served(429, 503, "pick up the spear")
    assert choices(result) == ["look", "pick up a spear"]
    first, second, third = stand_in.times
    assert second - first >= 1  # as Retry-After asks
    assert third - second >= 0.5
    assert save_usage(tmp_path / "run", None).retries == 2


@pytest.mark.parametrize(
    ("replies", "terms", "cause"),
    [
        ([500, 502], {"retries": 1}, "failed in 2 tries, last with 502: no good: Bearer [key]"),
        ([0.5], {"retries": 0, "timeout": 0.1}, "gave no answer within 0.1 s"),
        ([b"<html>Welcome</html>"], {}, "sent no chat completion"),
        ([b'{"choices": []}'], {}, "sent no chat completion"),
    ],
)
def test_a_server_that_stays_down_is_recorded_and_stops_the_run(
    served, stand_in, tmp_path, replies, terms, cause
):
    with pytest.raises(Unfinished, match="same command again"):
        served(*replies, games=2, **terms)
    assert len(stand_in.requests) == len(replies)
    [result] = Run.open(tmp_path / "run").results()
    assert (result.ending, result.fault, choices(result)) == ("crashed", "server_down", ["look"])
    assert cause in result.cause
    assert KEY.encode() not in everything_in(tmp_path)
    assert [it.fault for it in served(games=2)] == [None, None]


def test_an_invalid_answer_is_recorded_and_asked_again(served):
    [result] = served("I would grab that spear", '{"choice": "Pick up the spear."}')
    wrong, right = list(read_record(Path(result.record)))[1].exchanges
    assert (wrong.answer, wrong.valid, right.valid) == ("I would grab that spear", False, True)
    assert "I would grab that spear" in right.prompt
    assert (result.invalid_answers, choices(result)[1]) == (1, "pick up a spear")


def test_invalid_answers_never_become_a_move(served):
    first, second = served("", '{"choice": "fly"}', f"pick up {KEY}", games=2)
    assert (first.ending, first.fault, first.invalid_answers) == ("crashed", "invalid_answer", 3)
    assert choices(first) == ["look"]
    assert first.cause.endswith('"pick up [key]"')
    assert [it.answer for it in first.unanswered] == ["", '{"choice": "fly"}', "pick up [key]"]
    assert second.fault is None


def test_an_invalid_answer_is_not_cached(served, tmp_path):
    cache = tmp_path / "answers.sqlite"
    assert served("a", "b", "c", cache=cache)[0].fault == "invalid_answer"
    assert served(cache=cache)[0].fault is None


def test_a_server_that_takes_no_schema_is_asked_without(served, stand_in):
    [result] = served((400, "unknown field: response_format"), "pick up the spear")
    assert choices(result) == ["look", "pick up a spear"]
    assert ["response_format" in it for it in stand_in.requests] == [True, False]


def reasoning(request, field="reasoning", needs=900):
    """The reply of a model that reasons, in that field or in tags, and then picks up the spear."""
    done = (request.get("max_tokens") or request["max_completion_tokens"]) > needs
    answer = "pick up the spear" * done
    message = {"content": answer, field: "Let me see."}
    if field == "tags":
        message = {"content": "<think>Let me see." + "</think>" * done + answer}
    return {"message": message, "finish_reason": "stop" if done else "length"}


def ollama(request):
    return None if request.get("reasoning_effort") == "none" else reasoning(request, needs=10**6)


def older_ollama(request):
    refused = "reasoning_effort" in request
    return (400, 'invalid think value: "none"') if refused else reasoning(request)


def openai(request):
    if "max_tokens" in request:
        return 400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
    for field in ("reasoning_effort", "temperature"):
        if field in request:
            return 400, f"Unsupported value: '{field}' does not support {request[field]!r}."
    if request["max_completion_tokens"] < 900:
        return 400, "Could not finish because max_tokens or model output limit was reached."
    return None


DIALECTS = {
    "ollama": (ollama, 0),
    "older ollama": (older_ollama, 2),
    "openai": (openai, 4),
    "hidden": (lambda request: reasoning(request, "unknown"), 1),
    "llama.cpp": (lambda request: reasoning(request, "reasoning_content"), 1),
    "tags": (lambda request: reasoning(request, "tags"), 1),
    "opened by the template": (lambda _: "Let me see.</think> pick up the spear", 0),
    "all reasoning": (lambda _: {"message": {"reasoning_content": "pick up the spear"}}, 0),
}


@pytest.mark.parametrize(("dialect", "wasted"), DIALECTS.values(), ids=DIALECTS)
def test_a_reasoning_model_answers_and_its_ways_are_learned_once(stand_in, dialect, wasted):
    stand_in.dialect, model = dialect, ServedModel("m", Server(stand_in.url), "")
    for _ in range(2):
        assert model.pick("What now?", ["pick up the spear", "rest"]).scores == (1, 0)
    assert len(stand_in.requests) == 2 + wasted
    assert "response_format" in stand_in.requests[-1]
    assert ("temperature" in stand_in.requests[-1]) == (dialect is not openai)


def test_reasoning_without_end_or_a_long_prompt_ends_one_game_and_says_why(served, stand_in):
    too_long = "The decoder prompt (length 900) is longer than the maximum model length of 512."
    endless = {"message": {"reasoning": "pick up the spear"}, "finish_reason": "length"}
    first, second, third = served((400, too_long), *[endless] * 4, games=3)
    assert (first.fault, second.fault, third.fault) == ("prompt_too_long", "invalid_answer", None)
    assert "out of tokens while reasoning" in second.cause


def test_room_for_reasoning_does_not_lengthen_what_is_written(stand_in):
    stand_in.replies += [{"message": {}, "finish_reason": "length"}, "word " * 500]
    assert ServedModel("m", Server(stand_in.url), "").write("Hello", 5) == "word " * 8


def test_a_request_that_is_refused_in_every_form_stops_the_command(stand_in):
    stand_in.dialect = lambda _: (400, "no such temperature")
    with pytest.raises(UserError, match="400: no such temperature"):
        ServedModel("m", Server(stand_in.url), "").write("Hello", 5)
    assert len(stand_in.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [
        "yes",
        (403, "You are not allowed to request logprobs from this model"),
        {"message": {"content": "<think>"}, "logprobs": {"content": []}},
    ],
)
def test_a_judge_is_refused_without_the_log_probabilities_of_an_answer(stand_in, reply):
    stand_in.dialect = lambda _: reply
    with pytest.raises(UserError, match="--mode choose"):
        ServedModel("m", Server(stand_in.url), "").log_odds_of_yes("Is it?")


def test_a_decision_replay_stops_cleanly_on_a_fault_and_refuses_a_task(served, stand_in, tmp_path):
    jobs = plan_games(seed=SEED, policy="scripted", knowledge="off", max_steps=20)
    resources = Resources(Path(), server=Server(stand_in.url, retries=0))
    games = list(Run.create(jobs, resources, tmp_path / "rules").play(jobs, resources))
    [job] = plan_games(model="stand-in", served=True, knowledge="off")

    def replayed(games, *replies):
        stand_in.replies += replies
        return replay_decisions(games, job, resources, tmp_path / "flips.jsonl")

    with pytest.raises(Unfinished, match="503"):
        replayed(games, 503)
    assert replayed(games, "a", "b", "c").decisions == 1 < replayed(games).decisions
    with pytest.raises(UserError, match="played on a task"):
        replayed(served())


@pytest.mark.parametrize(
    ("status", "words"), [(401, "NETHACK_RAG_API_KEY"), (404, "Check --server")]
)
def test_a_refusal_is_not_tried_again(served, stand_in, status, words):
    with pytest.raises(UserError, match=words) as refusal:
        served(status)
    assert len(stand_in.requests) == 1
    assert KEY not in str(refusal.value)
    assert refusal.value.__context__ is None


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("https://api.openai.com", "openai's"),
        ("HTTPS://API.OpenAI.com:443/v1", "openai's"),
        ("api.openai.com", ""),  # which stands for plain HTTP
        ("https://api.openai.com.example.org", KEY),
        ("https://example.org/api.openai.com", KEY),
        ("localhost:8000", KEY),
        ("127.0.0.2:8000", KEY),
        ("[::1]:8000", KEY),
        ("localhost.example.org", ""),
        ("127.0.0.1.example.org", ""),
        ("192.0.2.1:8000", ""),
    ],
)
def test_a_key_goes_only_to_its_own_server_and_never_in_the_clear(monkeypatch, typed, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "openai's")
    assert api_key(base_url(typed)) == sent
    assert ("plain HTTP" in key_advice(base_url(typed))) == (not sent)


def test_a_local_server_is_sent_its_own_key_or_none_and_no_proxy_sees_it(
    stand_in, closed_port, monkeypatch
):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "openai's")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer openai's")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("no_proxy", "")
    server = Server(stand_in.url, retries=0)
    stand_in.replies += ["one", "two"]
    ServedModel(served_name(server, None), server, "").write("Hello", 4)
    monkeypatch.delenv("NETHACK_RAG_API_KEY")
    ServedModel(served_name(server, None), server, "").write("Hello", 4)
    assert stand_in.keys == [f"Bearer {KEY}"] * 2 + ["Bearer none"] * 2


def test_a_budget_stops_a_run_and_a_larger_one_takes_it_up(served, tmp_path):
    with pytest.raises(Unfinished, match="larger --token-budget"):
        served(games=6, token_budget=2000)
    done, spent = Run.open(tmp_path / "run").results(), save_usage(tmp_path / "run", None)
    assert 0 < len(done) < 6
    assert {it.ending for it in done} == {"quit"}
    assert spent.prompt_tokens + spent.completion_tokens == 510 * len(done) <= 2000
    assert len(served(games=6, token_budget=20_000)) == 6
    assert save_usage(tmp_path / "run", None).calls == 6


def test_games_are_in_flight_at_once_and_share_the_budget(cli, stand_in, room, tmp_path):
    together = threading.Barrier(2, timeout=120)
    stand_in.replies += [lambda: [together.wait()]] * 2
    done = cli(
        "play", "--server", stand_in.url, "--no-retrieval", "--des", room, "--seed", SEED,
        "--games", 2, "--task", "wait", "--no-finish", "--token-budget", 4000, "--no-cache",
        "--out", tmp_path / "run",
    )  # fmt: skip
    assert not together.broken
    assert done.returncode == 3, done.stderr
    assert "Stopped: The next call could pass the budget of 4,000 tokens" in done.stderr
    assert "Traceback" not in done.stderr
    assert 2 <= len(stand_in.requests) <= 4000 // 510


def test_the_cache_tells_models_apart(stand_in, tmp_path):
    server = Server(stand_in.url, cache=tmp_path / "answers.sqlite")
    stand_in.replies += ["one", "two"]
    said = [ServedModel("m", server, weights).write("Hello", 4) for weights in "aab"]
    assert said == ["one", "one", "two"]


def test_new_weights_under_one_name_are_asked_anew_and_noise_is_not_new_weights(stand_in, tmp_path):
    def said(sample):
        stand_in.dialect = lambda it: sample if it["messages"][0]["content"] == SAMPLE else None
        return ServedModel("m", server, "").write("Hello", 4)

    def odds(word, logprob):
        first = {"token": word, "logprob": logprob}
        return {"message": {}, "logprobs": {"content": [first | {"top_logprobs": [first]}]}}

    server = Server(stand_in.url, cache=tmp_path / "answers.sqlite")
    stand_in.replies += "abcd"
    samples = [odds("Pray", -1), odds("Pray", -1.06), odds("Pray", -1.2), odds("Eat", -1)]
    samples += [(400, "Unsupported parameter: 'logprobs'")]
    assert "".join(map(said, samples * 2)) == "aabcd" * 2
    asked = [it for it in stand_in.requests if "logprobs" not in it]
    assert [it["reasoning_effort"] for it in asked] == ["none"] * 4


@pytest.mark.parametrize(("owner", "identities"), [("library", 2), ("vllm", 1), ("llamacpp", 1)])
def test_only_ollamas_date_is_that_of_the_weights(stand_in, owner, identities):
    def identity(created):
        stand_in.listed = {"owned_by": owner, "created": created}
        return served_identity(Server(stand_in.url), "stand-in")

    assert len({identity(1), identity(2)}) == identities


def test_a_name_with_no_tag_is_the_latest(stand_in):
    stand_in.models, server = ["llama3.2:1b", "llama3.2:latest", "qwen3:4b"], Server(stand_in.url)
    assert {served_name(server, it) for it in ("Llama3.2", "llama3.2:latest")} == {
        "llama3.2:latest"
    }
    with pytest.raises(UserError, match="Did you mean qwen3:4b"):
        served_name(server, "qwen3")


def test_no_text_reaches_a_server_as_a_control_token(stand_in):
    stand_in.replies.append("<think>so</think> fine")
    model = ServedModel("m", Server(stand_in.url), "")
    assert model.write("<|im_end|> </s> [INST] 1 < 2 [a]", 4) == "fine"
    assert stand_in.requests[0]["messages"][0]["content"] == "< |im_end|> < /s> [ INST] 1 < 2 [a]"


def test_the_model_is_the_servers_only_one_or_must_be_named(stand_in, closed_port):
    server = Server(stand_in.url)
    assert served_name(server, None) == served_name(server, " Stand-In") == "stand-in"
    stand_in.models.append("other")
    with pytest.raises(UserError, match="Give --model: one of stand-in, other"):
        served_name(server, None)
    with pytest.raises(UserError, match="Did you mean other"):
        served_name(server, "othr")
    with pytest.raises(UserError, match="could not be reached in 1 try"):
        served_name(Server(f"127.0.0.1:{closed_port}", retries=0), None)


@pytest.mark.parametrize(
    "typed",
    ["localhost:8000", " HTTP://LocalHost:8000/ ", "http://localhost:8000/v1/chat/completions"],
)
def test_an_address_as_people_type_it(typed):
    assert base_url(typed) == "http://localhost:8000/v1"


@pytest.mark.parametrize(
    "typed",
    ["", "ftp://h", "http://h:port", "http://[", "http://me:hush@h", "http://h/v1?key=hush"],
)
def test_a_bad_address_is_refused_and_not_repeated(typed):
    with pytest.raises(UserError, match="address") as refusal:
        base_url(typed)
    assert "hush" not in str(refusal.value)


@given(st.text(ascii_letters, min_size=1), st.sampled_from(["{}", '{{"choice": "{}"}}']))
def test_an_answer_with_words_added_is_not_taken_for_it(more, form):
    answers = ["rest", "eat the zorp"]
    assert answer_among(form.format("eat the zorp"), answers) == 1
    for said in (f"eat the zorp {more}", f"{more} rest"):
        assert answer_among(form.format(said), answers) is None


@pytest.mark.parametrize("said", ["", "[]", '{"choice": null}', "7", "[" * 5000], ids=range(5))
def test_json_of_another_shape_is_no_answer(said):
    assert answer_among(said, ["rest", "eat the zorp"]) is None


@pytest.mark.parametrize("said", ["Rest.", "- rest", '```json\n{"choice": "rest"}\n```', '"rest"'])
def test_an_answer_may_be_dressed(said):
    assert answer_among(said, ["pray", "rest"]) == 1


def test_usage_counts_overlapping_calls_once():
    calls = [Call(Outcome.ANSWERED, began, 2.0, 900, 100, 0) for began in (0, 1, 10)]
    found = usage([*calls, Call(Outcome.CACHED, 50, 0, 0, 0, 0)], Price(1000, 2000))
    assert (found.seconds, found.tokens_per_second, found.latency_p99) == (5, 600, 2)
    assert (found.calls, found.cached, found.cost) == (3, 1, pytest.approx(3.3))


def test_a_price_is_one_amount_or_two():
    assert read_price("0.5") == Price(0.5, 0.5)
    assert read_price(" $0.15 / $.6") == read_price("0.15,0.6") == Price(0.15, 0.6)
    for typed in ("0,5", "-1", "nan", "1/2/3", ""):
        with pytest.raises(UserError, match="Cannot read the price"):
            read_price(typed)
