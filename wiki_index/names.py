"""The grammar of names as NetHack prints them. It knows no species and no kind of item."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

ITEM_CLASSES = ("potion", "scroll", "wand", "ring", "amulet", "spellbook", "gem")  # may be unknown


@dataclass(frozen=True, slots=True)
class GameName:
    """`2 uncursed +1 elven daggers (in quiver)`, taken apart."""

    base: str  # singular and undecorated; for a corpse, tin, egg, statue or figurine, the species
    form: str = ""  # "corpse", "tin", "egg", "statue" or "figurine", if it is of a known species
    count: int = 1
    blessing: str = ""  # "blessed", "uncursed" or "cursed"
    enchantment: int | None = None
    erosion: int = 0  # 0 to 3, the greater of the two kinds
    partly_eaten: bool = False
    attitude: str = ""  # "peaceful" or "tame"
    notes: tuple[str, ...] = ()  # the suffixes in brackets: "being worn", "unpaid, 5 zorkmids"
    nickname: str = ""  # what follows "named" or "called"


_DEGREES = {None: 1, "very": 2, "thoroughly": 3}
_PREFIX = re.compile(
    r"""(?:
      (?P<count>\d{1,10}) | (?P<some>some) | an? | the | your | (?:pair|set)s?\ of
    | (?P<blessing>blessed|uncursed|cursed)
    | (?P<enchantment>[+-]\d{1,4})
    | (?:(?P<degree>very|thoroughly)\ )?(?P<eroded>rusty|burnt|corroded|rotted)
    | (?P<eaten>partly\ eaten)
    | (?P<attitude>peaceful|tame)
    | (?:rust|corrode|fire|rot)proof | fixed | greased | poisoned | diluted | partly\ used
    | empty | broken | locked | unlocked | moist | wet | historic | stale | next
    | (?:rotten|homemade)(?=\ tins?\b)
    | (?:small|medium|large|very\ large)(?=\ (?:partly\ eaten\ )?globs?\b) | very(?=\ heavy)
    | invisible | saddled | renegade | (?:tail|interior)\ of
    )\ (?=\S)""",
    re.IGNORECASE | re.VERBOSE,
)
_INVENTORY_LETTER = re.compile(r"^[a-zA-Z$#] - ")
_NOTE = re.compile(r" ?(?:\(([^()]*)\)|\[([^\[\]]*)\])$")
_STATE = re.compile(
    r"(?:, (?:holding|being|leashed|trapped|hiding|mimicking|masquerading|swallowing|engulfing)\b.*"
    r"| containing \d+ items?| - .*"
    r"| (?:embedded in|stuck in|in) (?:an? |the )?(?:stone|wall|door|tree|water|molten lava))$",
    re.IGNORECASE,
)
_NICKNAME = re.compile(r" (?:named|called) ", re.IGNORECASE)
_OWNED = re.compile(r"(?:the )?(.+?)'s? ((?:\w+ )*corpses?)", re.IGNORECASE)
_COOKING = (
    r"soup made from|(?:french|deep|stir) fried|pickled|boiled|smoked|dried|szechuan|broiled"
    r"|sauteed|candied|pureed|rotten|homemade"
)
_FORMS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<species>.+) (?P<form>corpse|egg)s?",
        r"(?P<form>statue|figurine)s? of (?:an? |the )?(?P<species>.+)",
        # The one filling that is no creature is printed in the same place as a species.
        rf"(?P<form>tin)s? of (?!spinach$)(?:(?:{_COOKING}) )?(?P<species>.+?)(?: meat)?",
    )
)
_HEAD = re.compile(r"(.+?)((?: (?:of|labeled) .*)?)", re.IGNORECASE)
_ENDINGS = tuple(
    (re.compile(plural + "$", re.IGNORECASE), singular)
    for plural, singular in (
        (r"(?<=kni)ves", "fe"),
        (r"(?<=sta)ves", "ff"),
        (r"(?:(?<=l)|(?<=ea|ar))ves", "f"),
        (r"(?<=t)eeth", "ooth"),
        (r"(?:(?<=\bpie)|(?<=[kb]ie))(?<!rubie)s", ""),
        (r"ies", "y"),
        (r"(?:(?<=ch|sh|ss)|(?<=[^a]x|az))es", ""),
        (r"(?<![su])s", ""),
    )
)
# Endings in the singular and the plural. A word does not show which it takes ("fungi", "tsurugi"),
# so all that fit are tried against known words, where a wrong form matches nothing.
_REGULAR = (("", "s"), ("", "es"), ("y", "ies"))
_IRREGULAR = tuple(
    tuple(pair.split("/"))
    for pairs in (
        "lf/lves rf/rves af/aves ef/eves of/oves ife/ives aff/aves",
        "man/men ooth/eeth foot/feet goose/geese ouse/ice ox/oxen child/children",
        "us/i ium/ia a/ae ex/ices ix/ices",  # Latin
        "sis/ses ys/yes ops/opes",  # Greek
        "nni/nn ak/akil",  # loans from further afield, as the game inflects them
    )
    for pair in pairs.split()
)
_BEFORE_HEAD_ENDS = frozenset({"of", "above", "labeled"})


def tidy(text: str) -> str:
    """Undo what keyboards and editors do to text: odd spaces, curly quotes, invisible marks."""
    text = text.encode(errors="replace").decode()  # a shell can pass bytes that are no text
    text = unicodedata.normalize("NFC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(text.replace("\ufeff", "").replace("\u200b", "").split())


def name_key(name: str) -> str:
    """Normalise a name, so that two spellings of it are equal."""
    return " ".join(re.split(r"[ _-]+", tidy(name).casefold())).strip().removeprefix("the ")


def unaccented(text: str) -> str:
    """Drop accents, which the game does not print: `Nazgûl` becomes `Nazgul`."""
    letters = unicodedata.normalize("NFD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def singular(name: str) -> str:
    """Make a name singular: `potions of healing` becomes `potion of healing`."""
    parts = _HEAD.fullmatch(name)
    if parts is None:
        return name
    head, rest = parts.groups()
    for plural, ending in _ENDINGS:
        if plural.search(head):
            return plural.sub(ending, head) + rest
    return name


def possible_plurals(key: str) -> Iterator[str]:
    """Yield each plural that a name's key might have: `violet fungi`, `violet funguses`."""
    return _inflected(key, (*_REGULAR, *_IRREGULAR))


def possible_singulars(key: str) -> Iterator[str]:
    """Yield each name of which a key might be the plural."""
    return _inflected(key, (pair[::-1] for pair in (*_REGULAR, *_IRREGULAR)))


def irregular_forms(word: str) -> Iterator[str]:
    """Yield what a word might be in the other number, where a stemmer would not see it."""
    return _inflected(word, (*_IRREGULAR, *(pair[::-1] for pair in _IRREGULAR)))


def _inflected(key: str, endings: Iterable[tuple[str, ...]]) -> Iterator[str]:
    words = key.split(" ")
    at = next((i for i, word in enumerate(words[1:]) if word in _BEFORE_HEAD_ENDS), len(words) - 1)
    for old, new in endings:
        if key and words[at].endswith(old):
            yield " ".join((*words[:at], words[at].removesuffix(old) + new, *words[at + 1 :]))


@lru_cache(maxsize=8192)
def parse_name(text: str) -> GameName:
    """Take apart a name from the map, the pack, a menu or a message. Any text is accepted."""
    rest, notes = _without_notes(_INVENTORY_LETTER.sub("", tidy(text)).removesuffix("."))
    rest, _, nickname = _NICKNAME.sub("\n", _STATE.sub("", rest), count=1).partition("\n")
    owner = ""
    if owned := _OWNED.fullmatch(rest):
        owner, rest = owned.groups()

    found: dict[str, str] = {}
    erosion = 0
    while prefix := _PREFIX.match(rest):
        words = {kind: word.lower() for kind, word in prefix.groupdict().items() if word}
        if "eroded" in words:
            erosion = max(erosion, _DEGREES[words.get("degree")])
        found |= words
        rest = rest[prefix.end() :]

    # Seen from afar a stack is "some", which is at least two.
    count = int(found.get("count", 2 if "some" in found else 1))
    base, form = (owner, "corpse") if owner else _species_and_form(rest)
    return GameName(
        base=singular(base) if count > 1 and not form else base,
        form=form,
        count=count,
        blessing=found.get("blessing", ""),
        enchantment=int(found["enchantment"]) if "enchantment" in found else None,
        erosion=erosion,
        partly_eaten="eaten" in found,
        attitude=found.get("attitude", ""),
        notes=notes,
        nickname=nickname,
    )


def _without_notes(text: str) -> tuple[str, tuple[str, ...]]:
    notes: list[str] = []
    while note := _NOTE.search(text):
        notes.insert(0, note[1] or note[2] or "")
        text = text[: note.start()]
    return text, tuple(notes)


def _species_and_form(text: str) -> tuple[str, str]:
    for pattern in _FORMS:
        if match := pattern.fullmatch(text):
            return match["species"], match["form"].lower()
    return text, ""
