"""Put into words what a scenario is about, and what passes one of its trials."""

from rag_agent.runner.job import Job
from rag_agent.scenarios.catalogue import BUILT_IN
from rag_agent.scenarios.referee import MilestoneReferee, TaskReferee, TimedReferee
from rag_agent.scenarios.trial import Trial


def aim_of(job: Job) -> str:
    """State a scenario's aim, without giving away which twin this is. A full game has none."""
    if job.custom:
        return job.custom.about
    return BUILT_IN[job.scenario].about if job.scenario else ""


def passed_if(job: Job, trial: Trial) -> str:
    """Say what is right in this very trial: `killed the newt, and never threw a missile`."""
    if job.custom:
        own = job.custom.twin if job.custom.twin and not trial.wanted else job.custom
        reached = [f"reached ({own.success})"] if own.success else []
        return ", and ".join(reached + [f"never reached ({own.failure})"] * bool(own.failure))
    match trial.referee():
        case TimedReferee(goals, mistakes) | TaskReferee(goals, mistakes):
            return ", and ".join(
                [*(it.words for it in goals), *(f"never {it.words}" for it in mistakes)]
            )
        case MilestoneReferee(milestone):
            return f"reached {milestone}"
    return ""
