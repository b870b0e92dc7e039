"""Work out, after a game, which of its decisions the passages changed."""

import logging
from collections import Counter
from functools import cache
from pathlib import Path

from rag_agent.episode.counterfactual import Explained, explain_record
from rag_agent.episode.record import read_start
from rag_agent.episode.recorded_facts import recorded_facts
from rag_agent.facts.facts import Facts
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.fingerprints import code_digest
from rag_agent.runner.resources.policies import TRAINED, checkpoint_of
from rag_base.errors import UserError

_log = logging.getLogger(__name__)
_no_index = cache(lambda: Resources(Path(), "cpu"))  # a policy that reads nothing needs none


def played_with(job: Job, resources: Resources) -> str:
    """Give the digests of the code and the checkpoint, which `explain` must find unchanged."""
    weights = resources.checkpoint(checkpoint_of(job)).label.digest if job.policy in TRAINED else ""
    return code_digest() + weights


def explain(
    record: Path, resources: Resources | None = None, facts: Facts | None = None
) -> Counter[str]:
    """Fill in the explanations that a record lacks, and count the decisions each page changed.

    Without the game's `facts`, those in the record are used. It takes a few times as long as the
    game did. Where it cannot be done, the record is left as it was.
    """
    start = read_start(record)
    if not start.unexplained:
        return Counter()
    try:
        if not start.unexplained.startswith(code_digest()):
            raise UserError("it was played by another version of nethack-rag.")
        job, resources = Job.model_validate(start.settings), resources or _no_index()
        if start.unexplained != played_with(job, resources):
            raise UserError(f"{checkpoint_of(job)} no longer holds the weights that played it.")
        nothing = resources.facts_with_no_passages(job)
        policy = Explained(resources.policy(job), resources.policy(job), nothing)
        return explain_record(record, policy, facts or recorded_facts(record, nothing.reader))
    except (UserError, OSError) as error:
        _log.warning(f"{record.name} does not show what the passages changed: {error}")
        return Counter()
