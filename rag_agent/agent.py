"""The agent, which answers each observation with a key and never steps the game itself."""

from collections.abc import Generator
from dataclasses import dataclass, field

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Transcript, converse
from rag_agent.observation.hero import Hero
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import Choice, Exchange, NoAnswer, Policy
from rag_agent.policies.tasks import DONE, Instructable, Instruction
from rag_agent.skills.catalogue import ALL_SKILLS, SkillSet
from rag_agent.skills.interruption import InterruptCheck
from rag_agent.skills.option import Commands, Option

OPTION_TURNS = 100  # after which the policy is asked again, whatever the skill is doing

Keys = Generator[str, Observation, None]


@dataclass(slots=True)
class Decision:
    """One choice. `keys` and `messages` grow until the next decision is made."""

    hero: Hero
    options: list[Option]
    evidence: Evidence
    choice: Choice
    keys: list[str] = field(default_factory=list)  # an entry for each command, answers included
    messages: list[str] = field(default_factory=list)
    task: str = ""
    # At the console:
    retrieval: str = ""  # "on" or "off"
    by_hand: bool = False
    proposed: int | None = None  # the policy's choice, if another was picked by hand

    @property
    def chosen(self) -> Option:
        return self.options[self.choice.index]


class Resigned(Exception):
    """The agent stops playing, between two decisions. The message says why."""


class TaskEnded(Resigned):
    """The agent stops because its task is over."""


class Agent:
    """Plays one game. Its first observation must show no prompt."""

    def __init__(self, policy: Policy, facts: Facts) -> None:
        self.policy, self.facts = policy, facts  # may be replaced between decisions
        self.task: Instruction | None = None
        self.unanswered: list[Exchange] = []  # calls to a model that led to no decision
        self._spent = 0  # decisions made on the current task
        self._interrupted = False
        self._skills = SkillSet()
        self._keys: Keys | None = None
        self._last_key = ""
        self._decided: list[Decision] = []
        self._unfinished: tuple[Decision, Transcript] | None = None
        self.memory: Memory | None = None  # set it first, to take over a game under way

    def act(self, observation: Observation) -> str:
        """Return the next key, as a character whose `ord` is one of NLE's actions."""
        if self._keys is None:
            self.memory = self.memory or Memory(observation)
            self._keys = self._play(self.memory)
            self._last_key = next(self._keys)
        else:
            self._last_key = self._keys.send(observation)
        return self._last_key

    def assign(self, task: Instruction | None) -> None:
        """Set the task from the next decision on. A policy that cannot read one ignores it."""
        self.task, self._spent = task, 0
        if isinstance(self.policy, Instructable):
            self.policy.instruct(task.words if task else "")

    def interrupt(self) -> None:
        """End the skill under way after its present command. Safe from a thread or a signal."""
        self._interrupted = True

    def decide(self, situation: Situation) -> Decision:
        """Ask the policy to choose. Interactive agents override this, and may raise `Resigned`."""
        if self.task and isinstance(self.policy, Instructable):
            options = self._skills.offer(situation, ALL_SKILLS) + [DONE] * self.task.may_finish
        else:
            options = self._skills.offer(situation)
        evidence = self.facts.about(situation)
        try:
            choice = self.policy.choose(situation, options, evidence)
        except NoAnswer as fault:
            self.unanswered += fault.exchanges
            raise
        task = self.task.words if self.task else ""
        return Decision(situation.hero, options, evidence, choice, task=task)

    def end_task(self, reason: str) -> None:
        """End the task, and with it the game, unless a subclass overrides this to go on."""
        raise TaskEnded(reason)

    def take_decisions(self) -> list[Decision]:
        """Return the decisions made since the last call."""
        decided, self._decided = self._decided, []
        return decided

    def finish(self, last: Observation | None) -> None:
        """Record the command that the game's end cut short. `last` is the final observation."""
        if self._unfinished:
            decision, transcript = self._unfinished
            keys, messages = transcript.cut_short(self._last_key, last)
            decision.keys.append(keys)
            decision.messages += messages

    def _play(self, memory: Memory) -> Keys:
        while True:
            if self.task and self._spent == self.task.decisions:
                self.end_task(f"used up the task's {self._spent} decisions")
            decision = self.decide(memory.situation())
            self._interrupted = False
            self._spent += 1
            self._decided.append(decision)
            if decision.chosen == DONE:
                self.end_task("declared the task done")
            else:
                commands = self._skills.run(decision.chosen, memory)
                yield from self._until_interrupted(commands, decision, memory)

    def _until_interrupted(self, commands: Commands, decision: Decision, memory: Memory) -> Keys:
        command, changed, choice = next(commands, None), False, decision.choice
        while command:
            transcript, check = Transcript(), InterruptCheck(memory)
            self._unfinished = decision, transcript
            reply = yield from converse(command, transcript, choice.wish, choice.eats)
            self._unfinished = None
            memory.observe(reply)
            decision.keys.append(reply.keys)
            decision.messages += reply.messages
            try:
                command = commands.send(reply)
            except StopIteration:
                return
            changed = changed or check.fired()
            overdue = memory.seen.hero.turn - decision.hero.turn >= OPTION_TURNS
            if (changed or overdue or self._interrupted) and not command.follows:
                return
