"""Run the agent in BALROG's harness, or give its passages to an agent of your own."""

from rag_eval.adapters.balrog.agent import BalrogAgent
from rag_eval.adapters.wrapper import Passage, WithPassages, read_passages

__all__ = ["BalrogAgent", "Passage", "WithPassages", "read_passages"]
