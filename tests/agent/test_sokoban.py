"""The Sokoban solver, checked by a plain simulator of the rules and by the real game."""

import random
from typing import NamedTuple

import numpy as np
import pytest
from nle import nethack

from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.memory.sokoban import solver
from rag_agent.memory.sokoban.solver import Push, plan_pushes
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import STEPS, moved
from rag_agent.observation.glyphs import BOULDER, TERRAIN, Terrain


class Puzzle(NamedTuple):
    floor: frozenset
    boulders: frozenset
    holes: frozenset
    hero: tuple

    def routes(self):
        """Return the keys that walk to each square that the hero can reach."""
        routes, queue, roomy = {self.hero: ""}, [self.hero], self.floor - self.boulders
        for at in queue:
            for key in STEPS:
                to = moved(at, key)
                squeeze = key in "yubn" and not {(at[0], to[1]), (to[0], at[1])} & roomy
                if to in roomy and to not in self.holes and to not in routes and not squeeze:
                    routes[to] = routes[at] + key
                    queue.append(to)
        return routes

    def legal(self):
        """Return the keys that make each push that the rules allow."""
        routes = self.routes()
        return {
            Push(at, key): routes[behind] + key
            for at in self.boulders
            for key, back in zip("hjkl", "lkjh", strict=True)
            if (behind := moved(at, back)) in routes
            and (to := moved(at, key)) in self.floor
            and to not in self.boulders
        }

    def after(self, push):
        to = {moved(*push)}
        boulders = self.boulders - {push.boulder} | to - self.holes
        return Puzzle(self.floor, boulders, self.holes - to, push.boulder)


def solved(puzzle):
    """Follow the solver's plan by the rules, and return every position on the way."""
    positions = [puzzle]
    for push in plan_pushes(*puzzle):
        assert push in positions[-1].legal()
        positions.append(positions[-1].after(push))
    return positions


def fewest_holes(puzzle):
    """Try every position."""
    seen, queue = {puzzle}, [puzzle]
    for position in queue:
        queue += (new := set(map(position.after, position.legal())) - seen)
        seen |= new
    return min(len(position.holes) for position in seen)


def squares(mask):
    return frozenset(map(tuple, np.argwhere(mask).tolist()))


def drawn(*rows):
    grid = np.array([list(row) for row in rows])
    (hero,) = squares(grid == "@")
    return Puzzle(squares(grid != "#"), squares(grid == "0"), squares(grid == "^"), hero)


def wizard(seed):
    return Game(Setup(seed, "val-dwa", prelude=(Command(":"),)))


def teleport(game, number):
    game.perform(Command("m#wizlevelport\r", pick=f"soko{number}"))


def as_seen(game):
    shown, hero = game.observation.glyphs, game.observation.hero.position
    terrain = TERRAIN[shown]
    floor = squares((shown != nethack.GLYPH_CMAP_OFF) & (terrain != Terrain.WALL))
    holes = squares((terrain == Terrain.HOLE) | (terrain == Terrain.MILD_TRAP))
    # Teleporting can land the hero on a boulder.
    hidden = {hero} if game.perform(Command(":")).says("boulder") else set()
    return Puzzle(floor, squares(shown == BOULDER) | hidden, holes, hero)


@pytest.fixture(scope="module")
def levels():
    """The eight levels, each with the hero on the stairs that lead into it."""
    found = {}
    for seed in range(1_000_000, 1_000_004):
        with wizard(seed) as game:
            for number in (4, 3, 2, 1):
                teleport(game, number)
                puzzle = as_seen(game)
                (stairs,) = squares(TERRAIN[game.observation.glyphs] == Terrain.STAIRS_DOWN)
                found.setdefault(puzzle.floor, puzzle._replace(hero=stairs))
    assert len(found) == 8
    return list(found.values())


@pytest.mark.parametrize("level", range(8))
def test_fills_every_hole_of_a_real_level_from_the_start_and_from_part_way(levels, level):
    positions = solved(levels[level])
    assert len(positions[0].holes) >= 9
    assert not positions[-1].holes
    for share in (0.3, 0.6, 0.9):
        assert not solved(positions[int(share * len(positions))])[-1].holes


def test_the_real_game_accepts_a_plan():
    with wizard(1_000_001) as game:
        teleport(game, 4)
        puzzle = as_seen(game)
        assert puzzle.holes
        for push in plan_pushes(*puzzle):
            for key in puzzle.legal()[push]:
                game.perform(Command(key))
            puzzle = puzzle.after(push)
            assert game.observation.hero.position == puzzle.hero
        assert not as_seen(game).holes


def test_rolls_a_boulder_over_the_hole_that_the_last_one_filled():
    plan = plan_pushes(*drawn("@0^^", ".0##", "..##"))
    assert plan == (((0, 1), "l"), ((1, 1), "k"), ((0, 1), "l"), ((0, 2), "l"))


@pytest.mark.parametrize(
    ("rows", "left"),
    [
        pytest.param(("@00^",), 1, id="one boulder at a time"),
        pytest.param(("@.#", ".0#", "##^"), 1, id="no rolling diagonally"),
        pytest.param(("@^.0^",), 2, id="no stepping over a hole"),
        pytest.param(("@###", "#.0^"), 1, id="no squeezing between walls"),
        pytest.param(("@0##", "0.0^"), 1, id="no squeezing between boulders"),
        pytest.param(("@^##", "#.0^"), 1, id="a diagonal step past a hole"),
        pytest.param(("^0@.0", "^####"), 1, id="too few boulders that can move"),
        pytest.param(("#.###", "@0.0^", "#.###"), 1, id="a boulder in the way for good"),
        pytest.param(("@.###", ".0.0^", "#.###"), 0, id="a boulder given up to clear the way"),
        pytest.param(("@.",), 0, id="nothing to do"),
    ],
)
def test_keeps_to_the_rules(rows, left):
    assert len(solved(drawn(*rows))[-1].holes) == left


def test_plans_nothing_when_no_hole_can_be_filled():
    assert plan_pushes(*drawn("...#^", ".0.#.", "@..#.")) == ()


def test_starts_from_inside_a_pit():
    puzzle = drawn("@0..", "....")
    assert not solved(puzzle._replace(holes=frozenset({puzzle.hero})))[-1].holes


def test_gives_its_best_plan_when_the_work_runs_out(levels, monkeypatch):
    monkeypatch.setattr(solver, "MAX_WALKS", 1000)
    positions = solved(levels[0])
    assert 0 < len(positions[-1].holes) < len(positions[-2].holes)


def test_fills_as_many_holes_as_trying_everything_does():
    chance, filled = random.Random(0), set()
    for _ in range(150):
        tiles = [*"@000", *"^" * chance.randint(1, 3), *"#" * chance.randint(2, 7)]
        tiles = chance.sample(tiles + ["."] * (20 - len(tiles)), 20)
        puzzle = drawn(*(tiles[start : start + 5] for start in range(0, 20, 5)))
        left = len(solved(puzzle)[-1].holes)
        assert left == fewest_holes(puzzle), puzzle
        filled.add(len(puzzle.holes) - left)
    assert filled >= {0, 1, 2}
