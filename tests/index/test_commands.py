import json

import pytest


def test_index_then_search(cli, pages, tiny, tmp_path):
    built = cli("index", pages, "--out", tmp_path, "--embedder", tiny.name, "--device", "CPU")
    assert built.returncode == 0, built.stderr
    assert "on device cpu" in built.stdout
    assert "Embedding" in built.stderr

    found = cli("search", "peaceful gnome lord", "--entity", "--index", tmp_path)
    assert "Attacks: Weapon 1d8" in found.stdout
    assert "NetHackWiki, https://wiki.example/wiki/Gnome_leader, CC BY-SA 3.0" in found.stdout


def test_json_is_one_passage_a_line_and_the_best_first(cli, index):
    found = cli("search", "how often can I pray?", "--index", index.path, "-k", 3, "--json")
    passages = [json.loads(line) for line in found.stdout.splitlines()]
    assert len(passages) == 3
    assert passages[0].keys() >= {"title", "section", "text", "score", "url"}
    assert passages[0]["title"] == "Prayer"
    assert passages[0]["score"] >= passages[1]["score"] >= passages[2]["score"]


def test_an_unknown_name_prints_no_result(cli, index):
    found = cli("search", "xyzzy", "--entity", "--json", "--index", index.path)
    assert (found.returncode, found.stdout) == (0, "")
    assert "nothing on 'xyzzy'" in found.stderr


def test_text_of_another_version_is_marked(cli, index):
    found = cli("search", "snow ant", "--entity", "--other-versions", "--index", index.path)
    assert "[about UnNetHack]" in found.stdout


def test_a_note_cannot_steer_the_terminal(cli, quick_index, tmp_path):
    (tmp_path / "Newt.md").write_text("It is [red]small[/red] :smile: and \x1b[2J quick.")
    found = cli("search", "newt", "--entity", "--index", quick_index(tmp_path / "Newt.md").path)
    assert "[red]small[/red] :smile:" in found.stdout
    assert "\x1b" not in found.stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("search newt --index {missing}", "No index at"),
        ("search newt --index {index} --embedder all-mpnet-base-v2", "built with the embedder"),
        ("search newt --index {index} --device tpu", "Unknown device"),
        ("search newt --index {index} --ask why", "--ask needs --entity"),
        ("index {missing} --out {missing}", "No pages file"),
        ("index {pages} --out {pages}", "an index is a folder"),
        ("index {pages} --out {missing} --device cuda", "finds no GPU"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(cli, index, pages, tmp_path, command, cause):
    paths = {"missing": tmp_path / "missing", "index": index.path, "pages": pages}
    result = cli(*(word.format(**paths) for word in command.split()), CUDA_VISIBLE_DEVICES="")
    assert result.returncode == 2
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not paths["missing"].exists()
