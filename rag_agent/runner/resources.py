"""The index and the models, loaded at most once in a process, and the policies made from them."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rag_agent.beliefs import Judge, NoJudge
from rag_agent.policies.oracle import ExactJudge
from rag_agent.policies.policy import Policy
from rag_agent.policies.ruled import RuledPolicy
from rag_agent.policies.uniform import RandomPolicy
from rag_agent.retrieval.arms import ARMS, Materials
from rag_agent.retrieval.knowledge import Knowledge
from rag_agent.runner.job import Job
from rag_agent.spoilers.facts import true_answers
from wiki_index.models import check_device, resolve_device

if TYPE_CHECKING:
    from rag_agent.policies.language_model import LanguageModel
    from wiki_index.index import WikiIndex


class Resources:
    def __init__(self, index: Path, device: str = "auto", embedder: str | None = None) -> None:
        self.arguments = index, check_device(device), embedder  # to make the same in a worker
        self.models: dict[str, LanguageModel] = {}  # those that a policy has asked for
        self.open_index = cache(self._open_index)
        self.open_guide = cache(self._open_guide)
        self.reading_judge = cache(self._load_reading_judge)

    def _open_index(self) -> "WikiIndex":
        from wiki_index.index import WikiIndex  # FAISS is most of the size of an idle worker

        index = WikiIndex.open(*self.arguments)
        index.check_embedder()
        return index

    def _open_guide(self) -> "WikiIndex":
        from rag_agent.runner.guide_index import guide_index

        return guide_index(self.open_index(), self.arguments[1])

    def knowledge(self, job: Job) -> Knowledge:
        name, _, share = job.knowledge.partition(":")
        # The twins of a scenario get the same draw, so that they still differ in one thing only.
        seed = job.seed - job.seed % 2 if job.scenario else job.seed
        return ARMS[name](Materials(self.open_index, self.open_guide, seed, float(share or 1)))

    def policy(self, job: Job) -> Policy:
        return POLICIES[job.policy](job, self)

    def prepare(self, jobs: Iterable[Job]) -> None:
        """Load all that the jobs need, so that a mistake shows before any game starts."""
        samples = {(job.knowledge, job.policy, job.model): job for job in jobs}.values()
        for job in samples:
            self.knowledge(job)
        for job in samples:
            self.policy(job)

    def _load_reading_judge(self, model: str) -> Judge:
        from rag_agent.policies.judging import ReadingJudge
        from rag_agent.policies.language_model import LanguageModel

        self.models[model] = LanguageModel(model, resolve_device(self.arguments[1]))
        return ReadingJudge(self.models[model])


POLICIES: dict[str, Callable[[Job, Resources], Policy]] = {
    "lm": lambda job, loaded: RuledPolicy(loaded.reading_judge(job.model)),
    "oracle": lambda job, loaded: RuledPolicy(ExactJudge(true_answers())),
    "scripted": lambda job, loaded: RuledPolicy(NoJudge()),
    "random": lambda job, loaded: RandomPolicy(job.seed),
}
