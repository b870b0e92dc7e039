"""Make the policy and the facts for each game, from an index and models that are loaded once."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rag_agent.arms.on import IndexKnowledge
from rag_agent.arms.registry import ARMS, EDITING, REWORDED, Materials
from rag_agent.episode.counterfactual import Explained
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import Knowledge
from rag_agent.llm.call_log import CALLS
from rag_agent.policies.policy import Policy
from rag_agent.policies.tasks import Instructable
from rag_agent.runner import plugins
from rag_agent.runner.job import Job, Retrieval, distinct_needs
from rag_agent.runner.resources.fingerprints import fingerprints, fingerprints_by_needs, listed
from rag_agent.runner.resources.models import Models
from rag_agent.runner.resources.policies import can_be_asked_twice, parts_of
from rag_agent.scenarios.edits import edit_for
from rag_base.errors import UserError

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex


class Resources(Models):
    def knowledge(self, job: Job) -> Knowledge:
        # The twins of a scenario get the same draw, so that they still differ in one thing only.
        seed = job.seed - job.seed % 2 if job.scenario else job.seed

        index = partial(self.open_index, job.retrieval.index)

        def on() -> IndexKnowledge:
            return self._reading(index(), job.retrieval)

        def guide() -> IndexKnowledge:
            return self._reading(self.open_guide(), job.retrieval)

        if plugins.import_path(job.knowledge):
            own: Knowledge = plugins.make(
                job.knowledge, ("lines", "kinds"), seed=lambda: seed, index=index, on=on
            )
            return own
        name, _, argument = job.knowledge.partition(":")
        edit = None
        if name in EDITING and job.scenario and (trial := job.trial()):
            edit = edit_for(job.scenario, job.seed, trial, name == REWORDED)
        indexes = map(self.open_index, self.indexes)
        return ARMS[name](Materials(on, guide, seed, argument, edit, indexes))

    def policy(self, job: Job) -> Policy:
        return parts_of(job).chooses_with(job, self)

    def explained_policy(self, job: Job) -> Policy:
        """Make the policy so that it also says what it would choose without its passages."""
        if not can_be_asked_twice(job):
            return self.policy(job)
        return Explained(self.policy(job), self.policy(job), self.facts_with_no_passages(job))

    def facts(self, job: Job) -> Facts:
        return Facts(self.knowledge(job), parts_of(job).reads_with(job, self))

    def facts_with_no_passages(self, job: Job) -> Facts:
        return self.facts(job.model_copy(update={"knowledge": "off"}))

    def log_calls_in(self, folder: Path) -> None:
        """Log the calls to the server in that folder, from now on."""
        self.server = self.server and replace(self.server, call_log=folder / CALLS)

    def for_worker(self) -> Callable[[], "Resources"]:
        arguments = self.indexes, self.device, self.embedder, self.server
        return partial(Resources, *arguments, identities=self.identities, pinned=self.pinned)

    def pin(self, jobs: Iterable[Job]) -> None:
        """Note the fingerprints that these jobs must find from now on, in any process."""
        self.pinned = fingerprints_by_needs(jobs, self)

    def changes(self, job: Job) -> str:
        """List the parts that are not as they were pinned for this job."""
        pinned = self.pinned.get(job.needs, {})
        found = pinned and fingerprints([job], self)
        return listed(label for label in pinned if found.get(label) != pinned[label])

    def prepare(self, jobs: Iterable[Job]) -> None:
        """Load all that the jobs need, so that a mistake shows before any game starts."""
        samples = distinct_needs(jobs)
        for job in samples:
            self.knowledge(job)  # first, since a mistake in the index is the quickest to show
        for job in samples:
            policy, _ = self.policy(job), self.facts(job)
            if (job.task or job.interactive) and not isinstance(policy, Instructable):
                raise UserError(f"{job.policy} cannot read a task. Give --policy lm.")

    def _reading(self, index: "WikiIndex", how: Retrieval) -> IndexKnowledge:
        return IndexKnowledge(index, how.passages, self.ranker(index, how.method, how.embedder))
