"""Lookups by the names that the real game prints."""

import pytest
from nle import nethack

from rag_agent.spoilers.guide import write_guide
from wiki_index.names import name_key, parse_name

KEYS = ("inv_strs", "screen_descriptions", "glyphs", "misc")
ROLES = ("arc", "bar", "cav", "hea", "kni", "mon", "pri", "ran", "rog", "sam", "tou", "val", "wiz")


class Game:
    def __init__(self, role="val", seed=1, wizard=True):
        options = [
            *nethack.NETHACKOPTIONS,
            f"role:{role}",
            "race:random",
            "gender:random",
            "align:random",
        ]
        self.game = nethack.Nethack(
            KEYS, ttyrec=None, options=options, wizard=wizard, playername="Agent"
        )
        self.game.set_initial_seeds(seed, seed, False)
        self.seen = dict(zip(KEYS, self.game.reset(), strict=True))
        self.type("\x1b\x1b\x1b")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.game.close()

    def type(self, keys):
        for key in keys:
            self.game.step(ord(key))

    def dismiss(self):
        while self.seen["misc"].any():
            self.type("\x1b")

    def pack(self):
        return {decoded(row) for row in self.seen["inv_strs"]} - {""}

    def identify(self):
        self.type("#wizidentify\r_\r")
        self.dismiss()

    def wish(self, words):
        """What the game calls the thing as it arrives, and once it is identified."""
        self.identify()
        before = self.pack()
        self.type(f"#wizwish\r{words}\r")
        self.dismiss()
        (printed,) = self.pack() - before
        self.identify()
        (identified,) = self.pack() - before
        return printed, identified

    def described(self, is_wanted):
        cells = zip(
            self.seen["glyphs"].flat, self.seen["screen_descriptions"].reshape(-1, 80), strict=True
        )
        return [(int(glyph), decoded(row)) for glyph, row in cells if is_wanted(int(glyph))]


def decoded(row):
    return bytes(row).rstrip(b"\0").decode()


@pytest.fixture(scope="module")
def guide(quick_index, tmp_path_factory):
    pages = tmp_path_factory.mktemp("guide") / "pages.jsonl"
    write_guide(pages)
    return quick_index(pages)


@pytest.mark.parametrize(
    ("wish", "entity"),
    [
        ("3 blessed greased poisoned +2 orcish arrows", "orcish arrow"),
        ("cursed thoroughly rusty very corroded -2 plate mail", "plate mail"),
        ("fireproof +1 leather gloves", "leather gloves"),
        ("blessed gray dragon scales", "gray dragon scales"),
        ("fixed crysknife", "crysknife"),
        ("4 knives named cutlery", "knife"),
        ("2 worm teeth", "worm tooth"),
        ("5 eucalyptus leaves", "eucalyptus leaf"),
        ("3 fortune cookies", "fortune cookie"),
        ("2 lumps of royal jelly", "lump of royal jelly"),
        ("partly eaten food ration", "food ration"),
        ("partly eaten newt corpse", "newt"),
        ("2 lichen corpses", "lichen"),
        ("tin of floating eye meat", "floating eye"),
        ("tin of lichen", "lichen"),
        ("tin of spinach", "tin"),
        ("tin whistle", "tin whistle"),
        ("cockatrice egg", "cockatrice"),
        ("figurine of an Archon", "archon"),
        ("statue of a grid bug", "grid bug"),
        ("glob of gray ooze", "glob of gray ooze"),
        ("2 diluted potions of healing", "potion of healing"),
        ("2 potions of holy water", "potion of water"),
        ("3 scrolls of identify", "scroll of identify"),
        ("wand of digging", "wand of digging"),
        ("+2 ring of protection", "ring of protection"),
        ("lit oil lamp", "oil lamp"),
        ("wet towel", "towel"),
        ("bag of holding", "bag of holding"),
        ("3 rubies", "ruby"),
        ("2 jade stones", "jade"),
        ("2 flint stones", "flint"),
        ("2 worthless pieces of red glass", "worthless piece of red glass"),
        ("lenses", "lenses"),
    ],
)
def test_an_identified_wish_is_found_in_the_field_guide(guide, wish, entity):
    with Game() as game:
        _, printed = game.wish(wish)
    assert guide.entity(printed) == entity, printed
    assert guide.all_lines(printed)[0].source == "Field guide"


def test_the_kinds_of_a_class_are_listed_as_the_game_spells_them(guide, snapshot):
    assert [len(guide.kinds(it)) for it in ("potion", "scroll", "wand", "ring")] == [26, 22, 24, 28]
    assert {"amulet of ESP", "amulet versus poison"} <= set(guide.kinds("amulet"))
    assert snapshot.kinds("scroll") == ("scroll of identify", "scroll of magic mapping")
    assert snapshot.kinds("potion") == ()


@pytest.mark.parametrize("role", ROLES)
def test_every_starting_pack_is_found(guide, role):
    with Game(role, wizard=False) as game:
        pack = game.pack()
    assert [name for name in pack if not guide.all_lines(name)] == []
    assert len(pack) >= 4


def test_every_weapon_and_armor_is_found_by_its_appearance_and_never_mistaken(snapshot):
    classes = (nethack.WEAPON_CLASS, nethack.ARMOR_CLASS)
    kinds = [nethack.objclass(number) for number in range(nethack.NUM_OBJECTS)]
    names = [nethack.OBJ_NAME(kind) for kind in kinds if ord(kind.oc_class) in classes]
    assert len(names) > 140
    disguised = 0
    for seed, name in enumerate(names):
        with Game("mon", seed) as game:
            printed, identified = game.wish(name)
        (row,) = (line.text for line in snapshot.all_lines(printed) if line.part == "table")
        kind = snapshot.entity(identified)
        assert "shuffled" in row or kind in name_key(row), (printed, identified)
        disguised += parse_name(printed).base != parse_name(identified).base
    assert disguised > 50


@pytest.mark.parametrize(
    "monster",
    [
        "peaceful gnome lord",
        "tame warhorse",
        "coyote",
        "long worm",
        "Medusa",
        "ghost",
        "yellow mold",
        "peaceful Angel",
        "werewolf",
        "Uruk-hai",
    ],
)
def test_a_monster_on_the_map_is_found(guide, monster):
    with Game("kni") as game:  # whose pet is a saddled pony
        game.type(f"#wizgenesis\r{monster}\r")
        game.dismiss()
        seen = game.described(nethack.glyph_is_monster)
    found = {
        (guide.entity(text), name_key(nethack.permonst(nethack.glyph_to_mon(glyph)).mname))
        for glyph, text in seen
        if not text.endswith("called wizard")  # the hero
    }
    assert ("pony", "pony") in found
    assert [pair for pair in found if pair[0] != pair[1].removesuffix(" tail")] == [], seen


def test_a_named_pet_is_found(guide):
    with Game("sam", wizard=False) as game:
        ((_, printed),) = game.described(nethack.glyph_is_pet)
    assert "Hachi" in printed
    assert guide.entity(printed) == "little dog"
