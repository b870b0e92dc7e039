"""What a policy takes to be so: a function of clues and retrieved lines, never kept in memory."""

from rag_agent.beliefs.beliefs import Beliefs
from rag_agent.beliefs.judge import Belief, Judge, NoJudge

__all__ = ["Belief", "Beliefs", "Judge", "NoJudge"]
