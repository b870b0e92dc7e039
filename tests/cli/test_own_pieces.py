"""A researcher's own policy and knowledge, in a study that crosses and sweeps."""

import csv
import json
import re
from pathlib import Path

import pytest

from rag_agent.episode.record import read_record
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import UserError

MANUAL = Path(__file__).parents[2] / "docs" / "extending.md"
STUDY = """
policy = ["mine:Cautious", "random"]
arms = ["mine:Shortest", "off"]
passages = [1, 4]
references = []
scenarios = "eat"
pairs = 2
games = 0
seed = 1_000_000
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "mine.py").write_text(re.search(r"(?s)```python\n(.*?)```", MANUAL.read_text())[1])
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


def test_the_manuals_plug_ins_play_a_study_and_a_changed_one_is_not_mixed_in(
    cli, study, small_guide
):
    out = study.with_name("run")
    command = "ablate", study, "--index", small_guide, "--out", out, "--workers", 1
    done = cli(*command, "--json", "--ttyrec")
    assert done.returncode == 0, done.stderr
    rows = {row["arm"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert len(rows) == 6
    assert rows["mine:Cautious/mine:Shortest k=4"]["baseline"] == "mine:Cautious/off"
    for result in Run.open(out).results():
        asked = [it.name for it in next(read_record(Path(result.record))).passages]
        assert max(map(asked.count, asked), default=0) == (result.knowledge != "off")
    with (out / "report" / "games.csv").open(newline="") as games:
        assert len(list(csv.DictReader(games))) == len(list((out / "ttyrec").iterdir())) == 24
    assert (out / "report" / "dose-response.svg").is_file()

    with study.with_name("mine.py").open("a") as source:
        source.write("\nCHANGED = True\n")
    assert "differs in: plug-in code" in cli(*command).stderr


def test_a_dry_run_needs_no_index_and_writes_nothing(cli, study):
    out = study.with_name("never")
    done = cli("ablate", study, "--dry-run", "--pairs", 20, "--games", 50, "--out", out)
    assert "540 games in 6 arms: 240 scenario trials and 300 full games" in done.stdout
    assert len(re.findall(r"power: \d+\.\d points", done.stdout)) == 2
    assert not out.exists()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"policy": "nowhere:Policy"}, "No module named 'nowhere'"),
        ({"policy": "json:Policy"}, "no attribute 'Policy'"),
        ({"policy": "math:pi"}, "not a callable"),
        ({"policy": "json:JSONDecoder"}, "no method `choose`"),
        ({"policy": "builtins:dict"}, "Cannot import builtins:dict"),
        ({"policy": "json:loads"}, "may take these arguments: seed"),
        ({"knowledge": "json:JSONDecoder"}, "no method `lines`"),
    ],
)
def test_a_plug_in_that_does_not_fit_is_refused_before_any_game(settings, cause):
    with pytest.raises(UserError, match=cause):
        Resources(Path()).prepare(plan_games(**{"knowledge": "off", **settings}))
