"""The table of policies: which reader answers each one's questions, and what chooses."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rag_agent.facts.readers.exact import ExactReader
from rag_agent.facts.readers.reader import ParsingReader, Reader
from rag_agent.policies.lm.prompting import Mode
from rag_agent.policies.policy import Policy
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.policies.uniform import RandomPolicy
from rag_agent.runner import plugins
from rag_agent.runner.job import Job
from rag_agent.runner.resources.models import Models
from rag_agent.spoilers.truth import true_values
from rag_base.errors import UserError

if TYPE_CHECKING:
    from rag_agent.policies.network.architecture import Architecture

TRAINED = READER, MEMORIZER, RULES = "reader", "memorizer", "rules"  # these load a checkpoint
SHIPPED = Path(__file__).parents[2] / "policies" / "network" / "weights"


class PolicyParts(NamedTuple):
    reads_with: Callable[[Job, Models], Reader]
    chooses_with: Callable[[Job, Models], Policy]


def _trained_reader(job: Job, models: Models) -> Reader:
    path = checkpoint_of(job)
    label = models.checkpoint(path).label
    trained_as = policy_of(label.shape)
    if (trained_as == MEMORIZER) != (job.policy == MEMORIZER):
        raise UserError(
            f"{path} was trained as a {trained_as}. Play it with --policy {trained_as}."
        )
    if job.policy == MEMORIZER or job.knowledge == "off" or label.pretrained:
        return models.trained_reader(path, None)
    guide = job.knowledge == "perfect"
    index = models.open_guide() if guide else models.open_index(job.retrieval.index)
    return models.trained_reader(path, index)  # a checkpoint of format 1 reads its vectors


def _language_model_reader(job: Job, models: Models) -> Reader:
    judging = job.prompting.mode is Mode.JUDGE
    return models.language_model_reader(models.model(job)) if judging else Reader()


def _rules(job: Job, models: Models) -> Policy:
    return RulesPolicy()


def _network(job: Job, models: Models) -> Policy:
    return models.checkpoint(checkpoint_of(job)).player()


def _rules_or_language_model(job: Job, models: Models) -> Policy:
    if job.prompting.mode is Mode.JUDGE:
        return RulesPolicy()
    from rag_agent.policies.lm.choosing import ChoosingPolicy

    return ChoosingPolicy(models.model(job), job.prompting)


def _plug_in(job: Job, models: Models) -> Policy:
    policy: Policy = plugins.make(job.policy, ("choose",), seed=lambda: job.seed)
    return policy


POLICIES = {
    READER: PolicyParts(_trained_reader, _network),
    RULES: PolicyParts(_trained_reader, _rules),
    "parser": PolicyParts(lambda *_: ParsingReader(), _rules),
    MEMORIZER: PolicyParts(_trained_reader, _network),
    "lm": PolicyParts(_language_model_reader, _rules_or_language_model),
    "oracle": PolicyParts(lambda *_: ExactReader(true_values), _rules),
    "scripted": PolicyParts(lambda *_: Reader(), _rules),
    "random": PolicyParts(lambda *_: Reader(), lambda job, _: RandomPolicy(job.seed)),
}


def parts_of(job: Job) -> PolicyParts:
    return POLICIES.get(job.policy) or PolicyParts(lambda *_: ParsingReader(), _plug_in)


def can_be_asked_twice(job: Job) -> bool:
    """Say whether the rules or the network choose, which can cheaply be asked again."""
    chooser = job.policy == "lm" and job.prompting.mode is Mode.CHOOSE
    return job.policy in POLICIES and job.policy != "random" and not chooser


def policy_of(shape: "Architecture") -> str:
    return READER if shape.reads else MEMORIZER


def checkpoint_of(job: Job) -> str:
    shipped = MEMORIZER if job.policy == MEMORIZER else READER
    return job.checkpoint or str(SHIPPED / f"{shipped}.safetensors")


def reads_index(job: Job) -> bool:
    if plugins.import_path(job.knowledge):
        embeds = job.policy in (READER, RULES)
        return embeds or bool(plugins.arguments(job.knowledge) & {"index", "on"})
    return job.knowledge != "off"
