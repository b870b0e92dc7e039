"""Tell from the words around a name what part it plays in an English sentence."""

import re
from collections.abc import Iterator, Sequence

from wiki_index.segmenting.name_finder import Mention

# An adjective for the state of a monster or an item, which leaves its kind as it is.
STATE = (
    r"(?:(?:non-?|un)?(?:blessed|cursed|(?:highly[ -])?enchanted|poisoned|greased|cancell?ed)"
    r"|\w+proof(?:ed)?|[+-]\d+|partly eaten|tame|pet|peaceful|hostile|(?:fe)?male|invisible"
    r"|sleeping|fleeing|live|dead|fresh|adult|ordinary|normal|regular|plain|standard|actual"
    r"|wild|domestic|tamed|random|co-?aligned|(?:high|low)(?:er)?-\w+)"
)
_KILLS_OUTRIGHT = re.compile(
    r"\b(?:petrif|paraly[sz]|stoning\b|stoned\b|sliming\b|slimed\b"
    r"|stones? (?:you|the|an?|it|them)\b|slimes? you\b"
    r"|(?:in)?to (?:an? )?(?:green )?(?:stone|slime|statue)\b)",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(
    r"\((?:unless|except)\b[^()]*\)|^unless\b[^,]*(?:(?:, an? [^,]*)*, or [^,]*)?"
    r"|\b(?:unless|except|other than|apart from)\b[^;]*",
    re.IGNORECASE,
)
NEGATION = re.compile(r"\b(?:not|no|never|nothing|cannot|lacks?|without)\b|n't\b", re.IGNORECASE)
_NO_REFERENT = (
    r"(?! (?:is|'s|was|may be|can be|might be|would be)(?: \w+){1,4}? (?:for|to|that)\b"
    r"| (?:is (?:\w+ )?worth|takes|seems|follows|turns out|pays|helps)\b)"
)
PRONOUN = re.compile(rf"(?:It(?!'){_NO_REFERENT}|Its|They(?!')|Their)\b")
_ADVERB = r"(?:(?:however|also|thus|additionally|furthermore|typically|physically|but),? )?"
_PERSONAL = re.compile(
    rf"{_ADVERB}(?:it{_NO_REFERENT}|its|they|their|s?he|his|her|as with their"
    r"|(?:this|these) (?:monster|creature|item)s?)\b",
    re.IGNORECASE,
)
_DEMONSTRATIVE = re.compile(
    rf"{_ADVERB}(?:this|these|that|those|such|doing (?:so|this)|if (?:so|not)|otherwise"
    r"|the (?:former|latter)|in (?:this|that|these|such|either) (?:case|situation)s?)\b"
    r"|\".*\"\.?$|\([\"']",
    re.IGNORECASE,
)
_DETERMINERS = rf"(?:(?:an?|the|all|most|any|each|every|only|both|your|pairs? of|{STATE}|[^\sa]) )*"
_OPENING = re.compile(rf"{_ADVERB}{_DETERMINERS}", re.IGNORECASE)
_CLAUSE_START = re.compile(
    r"(?:^|[,;:(\N{EM DASH}] ?|\b(?:and|but|while|whereas|(?:al)?though|because|since|that|as|so"
    rf"|e\.g\.|(?:corpses?|meat|flesh|attacks?|touch|bite|gaze) of) ){_DETERMINERS}$",
    re.IGNORECASE,
)
_VERB_NEXT = re.compile(
    r"(?:'s?(?: \w+){1,2}| (?:corpses?|eggs?|meat))?(?: \([^()]*\))?,?"
    r"(?: (?:\w+ly|also|all|both|never|always|often|still))?"
    r" (?:are|can(?:not)?|will|may|must|should|would|do|have|\w+n't|\w{2,}(?<![su])s(?<!\bas)"
    r"(?<!\bhis)(?<!\bits)(?<!\bthis)|is)\b"
)
_PLURAL_VERB_NEXT = re.compile(
    r"(?: (?:corpses|eggs))? (?!(?:and|or|but|as|at|by|for|from|in|into|of|on|to|with|without|that"
    r"|which|who|if|when|unless|such|like|the|an?|you|\w+ing|\w+ed)\b)[a-z]"
)
_USES = (
    r"(?:eat|eating|dip|dipping|touch|touching|hit|hitting|strike|striking|attack|attacking|melee"
    r"|kill|killing|kick|kicking|wear|wearing|wield|wielding|read|reading|quaff|quaffing|drink"
    r"|drinking|zap|zapping|apply|applying|throw|throwing|break|breaking|rub|rubbing|put on"
    r"|putting on|engrave with|engraving with|tin|tinning|avoid|beware(?: of)?)"
)
_USED = re.compile(
    rf"\b{_USES} {_DETERMINERS}(?:(?:corpses?|tins?|meat|flesh|globs?) of {_DETERMINERS})?$", re.I
)
_USED_LATER = re.compile(rf"\b{_USES} it\b")
_MEANS_BEFORE = re.compile(
    r"\b(?:with|by|via|from|us(?:e|ing)|cast(?:ing)?|such as)(?: of)? "
    rf"(?:[\w ]{{1,30}}? or )?{_DETERMINERS}$",
    re.IGNORECASE,
)
_MEANS_AFTER = re.compile(r"\)? (?:to (?!an? |the |your )|for |can |will )")
_COMPARED = re.compile(
    r"\b(?:unlike|like|than|as with|(?<!such )(?<!, )as|except"
    r"|compared (?:to|with)|in addition to(?: the \w+)?)"
    r" (?:(?:an?|the|other|ordinary|normal|regular) )*$",
    re.IGNORECASE,
)
_JOINED = re.compile(r"(?:,|,? (?:and|or)|/) ?(?:(?:an?|the) )?", re.IGNORECASE)
_EXAMPLE = re.compile(r"\b(?:such as|including|than|unlike) (?:an? |the )?$", re.IGNORECASE)
_TITLE_WORD = re.compile(r"(?<=[\w,] |[\w ][\"(])([A-Z][a-z]+) (?:& |and )?$")
_TITLE_GOES_ON = re.compile(r" [A-Z][a-z]")
# "the Knight quest" is not about knights.
_ONLY_DESCRIBES = re.compile(
    r"[\" -]+(?:quest|skill|trap|role|race|piece|level|nest|hole|statue|form)s?\b", re.IGNORECASE
)


def refers_back(text: str) -> bool:
    """Say whether a sentence opens with a word that stands for something said before it."""
    return bool(_PERSONAL.match(text) or _DEMONSTRATIVE.match(text))


def opens_with_pronoun(text: str) -> bool:
    """Say whether a sentence opens with a word for a thing (`it`), not a statement (`this`)."""
    return bool(_PERSONAL.match(text))


def opens_with(text: str, mention: Mention) -> bool:
    return bool(_OPENING.fullmatch(text[: mention.start]))


def outside_titles(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Leave out a name that is a word of some longer proper name: `Dungeons & Dragons`."""
    ends = {mention.end for mention in mentions}

    def in_title(mention: Mention) -> bool:
        word = _TITLE_WORD.search(text, max(mention.start - 40, 0), mention.start)
        return bool(word and word.end(1) not in ends) or bool(
            _TITLE_GOES_ON.match(text, mention.end)
        )

    return [it for it in mentions if not (text[it.start].isupper() and in_title(it))]


def in_deadly_statement(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Pick all names but examples and exceptions in a sentence on stoning, sliming or paralysis."""
    if not _KILLS_OUTRIGHT.search(text):
        return []
    # In "nothing stones you, except a gorgon", the exception is the danger.
    if _KILLS_OUTRIGHT.search(rule := _EXCEPTION.sub("", text)) and not NEGATION.search(rule):
        spared = [range(*found.span()) for found in _EXCEPTION.finditer(text)]
        mentions = [it for it in mentions if not any(it.start in span for span in spared)]
    chains = _name_lists(text, mentions)
    return [it for chain in chains if not _EXAMPLE.search(text[: chain[0].start]) for it in chain]


def first_named(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Pick the first name outside a comparison, and those that are listed along with it."""
    return next((it for it in _name_lists(text, mentions) if not _is_compared(text, it)), [])


def subjects(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Pick the names that are the subject of any clause."""
    return [
        each for chain in _name_lists(text, mentions) if _is_subject(text, chain) for each in chain
    ]


def acted_on(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Pick the names of what is eaten, worn, dipped and so on, if need be by way of an `it`."""
    chains = list(_name_lists(text, mentions))
    ends = [chain[0].start for chain in chains[1:]] + [len(text)]
    return [
        each
        for chain, end in zip(chains, ends, strict=False)
        if _USED.search(text, max(chain[0].start - 80, 0), chain[0].start)
        or (not chain[-1].plural and _USED_LATER.search(text, chain[-1].end, end))
        for each in chain
    ]


def means(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Pick the names of what something is done with: `kill it with X`, `X or Y to escape`."""
    return [
        each
        for chain in _name_lists(text, mentions)
        if _MEANS_BEFORE.search(text, max(chain[0].start - 80, 0), chain[0].start)
        or (_MEANS_AFTER.match(text, chain[-1].end) and not _is_compared(text, chain))
        for each in chain
    ]


def only_lists(text: str, mentions: Sequence[Mention]) -> bool:
    """Say whether a text has too few words beside the names to state anything of them."""
    return len(text.split()) - sum(len(text[it.start : it.end].split()) for it in mentions) < 5


def _name_lists(text: str, mentions: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Group the names that are listed together."""
    chain: list[Mention] = []
    for mention in mentions:
        if _ONLY_DESCRIBES.match(text, mention.end):
            continue
        if chain and not _listed_next(text, chain, mention):
            yield chain
            chain = []
        chain.append(mention)
    if chain:
        yield chain


def _listed_next(text: str, chain: Sequence[Mention], mention: Mention) -> bool:
    between = text[chain[-1].end : mention.start]
    # "Unlike the yellow mold, red molds are safe" and "it eats newts, and geckos are next"
    new_clause = between.startswith(",") and not chain[1:] and not opens_with(text, chain[0])
    return bool(_JOINED.fullmatch(between)) and not (new_clause and _has_verb(text, mention))


def _is_compared(text: str, chain: Sequence[Mention]) -> bool:
    return bool(_COMPARED.search(text[: chain[0].start]))


def _is_subject(text: str, chain: Sequence[Mention]) -> bool:
    starts = _CLAUSE_START.search(text, max(chain[0].start - 80, 0), chain[0].start)
    return bool(starts) and _has_verb(text, chain[-1]) and not _is_compared(text, chain)


def _has_verb(text: str, mention: Mention) -> bool:
    plural = mention.plural or text.startswith((" corpses", " eggs"), mention.end)
    return bool(
        _VERB_NEXT.match(text, mention.end)
        or (plural and _PLURAL_VERB_NEXT.match(text, mention.end))
    )
