"""The index and the models, loaded at most once in a process, and the policies made from them."""

import gc
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from rag_agent import defaults
from rag_agent.beliefs import Judge, NoJudge
from rag_agent.llm.meter import CALLS
from rag_agent.policies.lm.prompting import Mode
from rag_agent.policies.lm.server import Server
from rag_agent.policies.oracle import ExactJudge
from rag_agent.policies.policy import Policy
from rag_agent.policies.ruled import RuledPolicy
from rag_agent.policies.tasks import Instructable
from rag_agent.policies.uniform import RandomPolicy
from rag_agent.retrieval.arms import ARMS, EDITING, REWORDED, Materials
from rag_agent.retrieval.knowledge import IndexKnowledge, Knowledge
from rag_agent.runner import plugins
from rag_agent.runner.job import Job, Retrieval
from rag_agent.scenarios.edits import edit_for
from rag_agent.spoilers.facts import true_answers
from rag_base.errors import UserError
from wiki_index.models import check_device, resolve_device

if TYPE_CHECKING:
    from rag_agent.llm.local import LanguageModel
    from rag_agent.llm.served import ServedModel
    from rag_agent.policies.network.checkpoint import Reader
    from rag_agent.policies.network.judge import TrainedJudge
    from rag_agent.policies.network.shape import Shape
    from wiki_index.index import WikiIndex
    from wiki_index.searching.line_ranker import LineRanker

TRAINED = READER, MEMORIZER = "reader", "memorizer"
SHIPPED = Path(__file__).parents[1] / "policies" / "network" / "weights"
READERS_KEPT = 16


class Resources:
    def __init__(
        self,
        index: Path,
        device: str = "auto",
        embedder: str | None = None,
        server: Server | None = None,
        identities: Mapping[str, str] | None = None,
    ) -> None:
        """`identities` are those of the server's models, if another process has asked for them."""
        self.server, self.identities = server, dict(identities or {})
        self.arguments = index, check_device(device), embedder  # to make the same in a worker
        self.moved: Mapping[str, str] = {}  # where the files that a job names are on this machine
        self.open_index = cache(self._open_index)
        self.open_guide = cache(self._open_guide)
        self.ranker = cache(self._load_ranker)
        self.language_model = cache(self._load_language_model)
        self._served_model = cache(self._connect)
        self.reader = lru_cache(READERS_KEPT)(self._load_reader)
        self.trained_judge = lru_cache(READERS_KEPT)(self._make_trained_judge)
        self.reading_judge = cache(self._make_reading_judge)

    def knowledge(self, job: Job) -> Knowledge:
        # The twins of a scenario get the same draw, so that they still differ in one thing only.
        seed = job.seed - job.seed % 2 if job.scenario else job.seed

        def on() -> IndexKnowledge:
            return self._reading(self.open_index(), job.retrieval)

        def guide() -> IndexKnowledge:
            return self._reading(self.open_guide(), job.retrieval)

        if plugins.import_path(job.knowledge):
            own: Knowledge = plugins.make(
                job.knowledge, ("lines", "kinds"), seed=lambda: seed, index=self.open_index, on=on
            )
            return own
        name, _, share = job.knowledge.partition(":")
        edit = None
        if name in EDITING and job.scenario and (trial := job.trial()):
            edit = edit_for(job.scenario, job.seed, trial, name == REWORDED)
        return ARMS[name](Materials(on, guide, seed, float(share or 1), edit))

    def policy(self, job: Job) -> Policy:
        if plugins.import_path(job.policy):
            own: Policy = plugins.make(job.policy, ("choose",), seed=lambda: job.seed)
            return own
        return POLICIES[job.policy](job, self)

    def model(self, job: Job) -> "LanguageModel | ServedModel":
        if not job.prompting.served:
            return self.language_model(job.model)
        if not self.server:
            raise UserError("These games need a model server. Give `Resources` a `Server`.")
        return self._served_model(job.model, self.server, job.prompting.think)

    def meter_in(self, folder: Path) -> None:
        """Note the calls to the server there, from now on."""
        self.server = self.server and replace(self.server, meter=folder / CALLS)

    def unload(self) -> None:
        """Make room for the workers' own copies of a language model."""
        if self.language_model.cache_info().currsize:
            import torch

            self.reading_judge.cache_clear()
            self.language_model.cache_clear()
            gc.collect()
            torch.cuda.empty_cache()

    def for_worker(self) -> Callable[[], "Resources"]:
        return partial(Resources, *self.arguments, self.server, self.identities)

    def prepare(self, jobs: Iterable[Job]) -> None:
        """Load all that the jobs need, so that a mistake shows before any game starts."""
        samples = {job.needs: job for job in jobs}.values()
        for job in samples:
            self.knowledge(job)
        for job in samples:
            policy = self.policy(job)
            if (job.task or job.interactive) and not isinstance(policy, Instructable):
                raise UserError(f"{job.policy} cannot read a task. Give --policy lm.")

    def _reading(self, index: "WikiIndex", how: Retrieval) -> IndexKnowledge:
        return IndexKnowledge(index, how.passages, self.ranker(index, how.method, how.embedder))

    def _open_index(self) -> "WikiIndex":
        from wiki_index.index import WikiIndex  # FAISS is most of the size of an idle worker

        index = WikiIndex.open(*self.arguments)
        index.check_embedder()
        return index

    def _open_guide(self) -> "WikiIndex":
        from rag_agent.runner.guide_index import guide_index

        return guide_index(self.open_index(), self.arguments[1])

    def _load_ranker(
        self, index: "WikiIndex", method: str, embedder: str | None
    ) -> "LineRanker | None":
        """None where the index's own ranking is wanted."""
        from wiki_index.searching.line_ranker import LineRanker

        if (method, embedder) == (defaults.METHODS[0], None):
            return None
        return LineRanker(index, method, embedder, self.arguments[1])

    def _load_language_model(self, model: str) -> "LanguageModel":
        from rag_agent.llm.local import LanguageModel

        return LanguageModel(self.moved.get(model, model), resolve_device(self.arguments[1]))

    def _connect(self, name: str, server: Server, spare_tokens: int) -> "ServedModel":
        from rag_agent.llm.served import ServedModel, served_identity

        if name not in self.identities:
            self.identities[name] = served_identity(server, name)
        return ServedModel(name, server, self.identities[name], spare_tokens)

    def _make_reading_judge(self, model: "LanguageModel | ServedModel") -> Judge:
        from rag_agent.policies.judging import ReadingJudge

        return ReadingJudge(model)

    def _load_reader(self, checkpoint: str) -> "Reader":
        from rag_agent.policies.network.checkpoint import load

        return load(Path(self.moved.get(checkpoint, checkpoint)))

    def _make_trained_judge(self, checkpoint: str, index: "WikiIndex | None") -> "TrainedJudge":
        return self.reader(checkpoint).judge(index)


def _trained(job: Job, loaded: Resources) -> Policy:
    from rag_agent.policies.network.policy import ReaderPolicy

    checkpoint = checkpoint_of(job)
    reader = loaded.reader(checkpoint)
    if (other := policy_of(reader.label.shape)) != job.policy:
        raise UserError(f"{checkpoint} was trained as a {other}. Play it with --policy {other}.")
    index = None
    if job.policy == READER and job.knowledge != "off":  # for the vectors of the lines
        index = loaded.open_guide() if job.knowledge == "perfect" else loaded.open_index()
    return ReaderPolicy(loaded.trained_judge(checkpoint, index), reader.deciding)


def _language_model(job: Job, loaded: Resources) -> Policy:
    if job.prompting.mode is Mode.JUDGE:
        return RuledPolicy(loaded.reading_judge(loaded.model(job)))
    from rag_agent.policies.lm.choosing import ChoosingPolicy

    return ChoosingPolicy(loaded.model(job), job.prompting)


def policy_of(shape: "Shape") -> str:
    return READER if shape.reads else MEMORIZER


def checkpoint_of(job: Job) -> str:
    return job.checkpoint or str(SHIPPED / f"{job.policy}.safetensors")


def reads_index(job: Job) -> bool:
    if plugins.import_path(job.knowledge):
        return job.policy == READER or bool(plugins.arguments(job.knowledge) & {"index", "on"})
    return job.knowledge != "off"


POLICIES: dict[str, Callable[[Job, Resources], Policy]] = {
    **dict.fromkeys(TRAINED, _trained),
    "lm": _language_model,
    "oracle": lambda job, loaded: RuledPolicy(ExactJudge(true_answers())),
    "scripted": lambda job, loaded: RuledPolicy(NoJudge()),
    "random": lambda job, loaded: RandomPolicy(job.seed),
}
