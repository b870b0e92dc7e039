"""The policy in which a language model chooses. No rule advises it, and none overrules it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rag_agent.facts.catalogue import queries, query_about
from rag_agent.facts.fact import OpenQuestion, Query
from rag_agent.facts.facts import Evidence
from rag_agent.facts.knowledge import Knowledge, search
from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Hunger
from rag_agent.policies.goals import Goal
from rag_agent.policies.lm.conversation import ChoosingModel, Conversation
from rag_agent.policies.lm.describe import event
from rag_agent.policies.lm.menu import labels, pack_options
from rag_agent.policies.lm.prompt_builder import PromptBuilder
from rag_agent.policies.lm.prompting import Prompting
from rag_agent.policies.policy import Choice
from rag_agent.skills.option import Option
from rag_agent.skills.travel import Look
from rag_prompts.script import script
from wiki_index.defaults import MAX_QUERY_CHARACTERS
from wiki_index.names import tidy

GOAL_TURNS = 500  # a goal is asked for again after so many, on a new level, or when in trouble
HURT = 0.5  # of the hit points
EVENTS_KEPT = 200  # more than any prompt shows
QUERIES_KEPT = 6
QUESTION_TOKENS = 32
# The model's own look-ups become queries, so that each arm applies to them too.
FOUND_LINES = 2  # from each page that a search finds
_WHOLE_PAGE = OpenQuestion("What does it do, and what are its dangers?", lines=12)


class _Action(NamedTuple):
    turn: int
    words: str
    log_count: int  # how many messages came before it


class ChoosingPolicy:
    """Asks the model at each decision. Its state is immutable, so a shallow copy is independent."""

    def __init__(self, model: ChoosingModel, prompting: Prompting) -> None:
        self._model, self._prompting = model, prompting
        self._script = script(prompting.prompts, prompting.guided)
        self._count = lru_cache(4096)(model.count)
        self._task = self._thought = ""
        self._goal: Goal | None = None
        self._goal_state: object = None  # when it changes, the goal is asked for again
        self._events: tuple[str, ...] = ()
        self._action: _Action | None = None  # under way
        self._read: tuple[Query, ...] = ()  # not their lines, which would outlast a change of arm
        self._knowledge: Knowledge | None = None
        self._announced = ""  # the last task noted in the events

    def instruct(self, words: str) -> None:
        self._task, self._thought, self._goal_state, self._announced = words, "", None, ""

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        self._update_events(situation, evidence.facts.knowledge)
        verbs = [option.verb for option in options]
        if Look.verb in verbs or len(options) == 1:  # it is free, and tells who the hero is
            index = verbs.index(Look.verb) if Look.verb in verbs else 0
            return Choice(index, tuple(float(at == index) for at in range(len(options))))
        builder = PromptBuilder(self._script, situation, evidence, self._events, self._read)
        builder.earlier_thought = self._thought
        conversation = Conversation(self._model, builder, self._prompting.context, self._count)
        menu = labels(options, situation.hero.position, self._script.verbs)
        builder.pack_options = pack_options(options, menu)
        builder.aim = self._aim(situation, conversation)
        scores = self._score_options(menu, builder, conversation)
        index = scores.index(max(scores))
        self._action = _Action(situation.hero.turn, menu[index], situation.log.count)
        self._thought = builder.thought
        self._read = tuple(dict.fromkeys((*builder.found[::-1], *self._read)))[:QUERIES_KEPT]
        chosen = options[index]
        about = [query_about(it) for it in (chosen.monster, chosen.item) if it]
        about = [query for query in about if query.name] + list(builder.found)
        return Choice(
            index,
            scores,
            builder.shown(about, conversation.exchanges[-1].prompt),
            goal=None if self._task else self._goal,
            thought=builder.thought,
            exchanges=tuple(conversation.exchanges),
        )

    def taken(self, option: Option, situation: Situation) -> None:
        [words] = labels([option], situation.hero.position, self._script.verbs)
        self._action = _Action(situation.hero.turn, words, situation.log.count)

    def _update_events(self, situation: Situation, knowledge: Knowledge) -> None:
        news = []
        if action := self._action:
            news.append(event(action.turn, action.words, situation.log.since(action.log_count)))
        if self._task != self._announced and (news or self._events):
            news.append(f"Turn {situation.hero.turn}: you were given your present task.")
        events = (*self._events, *news)
        self._events = events[EVENTS_KEPT // 2 :] if len(events) > EVENTS_KEPT else events
        self._action, self._announced = None, self._task
        if knowledge is not self._knowledge:
            # A thought may repeat what was read, and a search found its pages by reading.
            self._knowledge, self._thought, self._read = knowledge, "", ()

    def _aim(self, situation: Situation, conversation: Conversation) -> str:
        say, hero = self._script.headings, situation.hero
        if self._task:
            return f"{say['task']} {self._task}"
        trouble = hero.hunger >= Hunger.HUNGRY, hero.health < HURT
        if (state := (hero.place, trouble, hero.turn // GOAL_TURNS)) != self._goal_state:
            scores = conversation.pick("goal", list(Goal))
            self._goal, self._goal_state = list(Goal)[scores.index(max(scores))], state
        return f"{say['goal']} {self._goal}"

    def _score_options(
        self, menu: list[str], builder: PromptBuilder, conversation: Conversation
    ) -> tuple[float, ...]:
        """Let the model think and look things up until it picks an option, and give the scores."""
        look_up, ask = self._script.verbs["look up"], self._script.verbs["ask"]
        names = list(dict.fromkeys(query.name for query in queries(builder.situation)))
        left = self._prompting.look_ups
        while True:
            offer = menu + ([look_up] * bool(names) + [ask] if left else [])
            if self._prompting.think:
                builder.thought = conversation.write("think", offer, self._prompting.think)
            scores = conversation.pick("choose", offer)
            if (best := scores.index(max(scores))) < len(menu):
                return scores[: len(menu)]
            if offer[best] == look_up:
                scores = conversation.pick("page", names)
                builder.found += (Query(names[scores.index(max(scores))], _WHOLE_PAGE),)
            else:
                question = conversation.write("ask", (), QUESTION_TOKENS)
                builder.found += pages_for(question, builder.evidence.facts.knowledge)
            left -= 1


def pages_for(question: str, knowledge: Knowledge) -> tuple[Query, ...]:
    """Search for a question. Give a query for each page found, or else one that has no lines."""
    words = tidy(question)[:MAX_QUERY_CHARACTERS]
    names = search(knowledge, words) if words else ()
    return tuple(Query(name, OpenQuestion(words, FOUND_LINES)) for name in names or [""])
