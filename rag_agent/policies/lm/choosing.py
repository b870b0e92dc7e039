"""The policy in which a language model chooses. No rule advises it, and none overrules it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rag_agent.facts.catalogue import queries, query_about
from rag_agent.facts.fact import Query
from rag_agent.facts.facts import Evidence
from rag_agent.facts.knowledge import Knowledge
from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Hunger
from rag_agent.policies.goals import Goal
from rag_agent.policies.lm.conversation import Conversation
from rag_agent.policies.lm.describe import event
from rag_agent.policies.lm.look_ups import pages_for, whole_page
from rag_agent.policies.lm.menu import labels, standing
from rag_agent.policies.lm.model import ChoosingModel
from rag_agent.policies.lm.prompt_builder import PromptBuilder
from rag_agent.policies.lm.prompting import Prompting
from rag_agent.policies.policy import Choice
from rag_agent.skills.option import Option
from rag_agent.skills.travel import Look
from rag_prompts.script import script

GOAL_TURNS = 500  # a goal is asked for again after so many, on a new level, or when in trouble
HURT = 0.5  # of the hit points
EVENTS_KEPT = 200  # more than any prompt shows
QUERIES_KEPT = 6
QUESTION_TOKENS = 32


class _Deed(NamedTuple):
    turn: int
    words: str
    heard: int  # how many messages there had been


class ChoosingPolicy:
    """What it keeps is replaced and never changed, so that a copy can be asked apart."""

    def __init__(self, model: ChoosingModel, prompting: Prompting) -> None:
        self._model, self._prompting = model, prompting
        self._script = script(prompting.prompts, prompting.guided)
        self._count = lru_cache(4096)(model.count)
        self._task = self._thought = ""
        self._goal: Goal | None = None
        self._occasion: object = None  # on which the goal was set
        self._events: tuple[str, ...] = ()
        self._deed: _Deed | None = None  # under way
        self._read: tuple[Query, ...] = ()  # not their lines, which would outlast a change of arm
        self._knowledge: Knowledge | None = None
        self._told = ""  # the task that the events know of

    def instruct(self, words: str) -> None:
        self._task, self._thought, self._occasion, self._told = words, "", None, ""

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        self._catch_up(situation, evidence.facts.knowledge)
        verbs = [option.verb for option in options]
        if Look.verb in verbs or len(options) == 1:  # it is free, and tells who the hero is
            index = verbs.index(Look.verb) if Look.verb in verbs else 0
            return Choice(index, tuple(float(at == index) for at in range(len(options))))
        builder = PromptBuilder(self._script, situation, evidence, self._events, self._read)
        builder.earlier_thought = self._thought
        talk = Conversation(self._model, builder, self._prompting.context, self._count)
        menu = labels(options, situation.hero.position, self._script.verbs)
        builder.standing = standing(options, menu)
        builder.aim = self._aim(situation, talk)
        scores = self._deliberate(menu, builder, talk)
        index = scores.index(max(scores))
        self._deed = _Deed(situation.hero.turn, menu[index], situation.log.count)
        self._thought = builder.thought
        self._read = tuple(dict.fromkeys((*builder.found[::-1], *self._read)))[:QUERIES_KEPT]
        chosen = options[index]
        about = [query_about(it) for it in (chosen.monster, chosen.item) if it]
        about = [query for query in about if query.name] + list(builder.found)
        return Choice(
            index,
            scores,
            builder.shown(about, talk.exchanges[-1].prompt),
            goal=None if self._task else self._goal,
            thought=builder.thought,
            exchanges=tuple(talk.exchanges),
        )

    def taken(self, option: Option, situation: Situation) -> None:
        [words] = labels([option], situation.hero.position, self._script.verbs)
        self._deed = _Deed(situation.hero.turn, words, situation.log.count)

    def _catch_up(self, situation: Situation, knowledge: Knowledge) -> None:
        news = []
        if deed := self._deed:
            news.append(event(deed.turn, deed.words, situation.log.since(deed.heard)))
        if self._task != self._told and (news or self._events):
            news.append(f"Turn {situation.hero.turn}: you were given your present task.")
        events = (*self._events, *news)
        self._events = events[EVENTS_KEPT // 2 :] if len(events) > EVENTS_KEPT else events
        self._deed, self._told = None, self._task
        if knowledge is not self._knowledge:
            # A thought may repeat what was read, and a search found its pages by reading.
            self._knowledge, self._thought, self._read = knowledge, "", ()

    def _aim(self, situation: Situation, talk: Conversation) -> str:
        say, hero = self._script.headings, situation.hero
        if self._task:
            return f"{say['task']} {self._task}"
        trouble = hero.hunger >= Hunger.HUNGRY, hero.health < HURT
        if (occasion := (hero.place, trouble, hero.turn // GOAL_TURNS)) != self._occasion:
            scores = talk.pick("goal", list(Goal))
            self._goal, self._occasion = list(Goal)[scores.index(max(scores))], occasion
        return f"{say['goal']} {self._goal}"

    def _deliberate(
        self, menu: list[str], builder: PromptBuilder, talk: Conversation
    ) -> tuple[float, ...]:
        """The scores of the options, once the model prefers one of them to any more reading."""
        look_up, ask = self._script.verbs["look up"], self._script.verbs["ask"]
        names = list(dict.fromkeys(query.name for query in queries(builder.situation)))
        left = self._prompting.look_ups
        while True:
            offer = menu + ([look_up] * bool(names) + [ask] if left else [])
            if self._prompting.think:
                builder.thought = talk.write("think", offer, self._prompting.think)
            scores = talk.pick("choose", offer)
            if (best := scores.index(max(scores))) < len(menu):
                return scores[: len(menu)]
            if offer[best] == look_up:
                scores = talk.pick("page", names)
                builder.found += (whole_page(names[scores.index(max(scores))]),)
            else:
                question = talk.write("ask", (), QUESTION_TOKENS)
                builder.found += pages_for(question, builder.evidence.facts.knowledge)
            left -= 1
