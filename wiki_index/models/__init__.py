"""Load the neural models, and turn text into vectors."""

from wiki_index.models.devices import check_device, resolve_device
from wiki_index.models.encoders import Embedder, Reranker, Vectors, model_name

__all__ = ["Embedder", "Reranker", "Vectors", "check_device", "model_name", "resolve_device"]
