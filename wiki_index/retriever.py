"""The index as a LangChain retriever."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import ConfigDict, Field

from wiki_index.index import WikiIndex


class WikiRetriever(BaseRetriever):
    """Retrieves passages, each with its title, address and licence as metadata.

    With `entity`, a name as the game shows it, it retrieves the lines that a policy would get.
    Any setting may also be given for one call: `invoke("is it safe to eat?", entity="newt", k=2)`.
    """

    model_config = ConfigDict(extra="forbid")

    index: WikiIndex
    k: int = Field(default=5, ge=1)
    entity: str | None = None
    other_versions: bool = False
    reranker: str | None = None

    @classmethod
    def open(cls, path: Path | str, device: str = "auto", **settings: Any) -> "WikiRetriever":
        return cls(index=WikiIndex.open(path, device), **settings)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **settings: Any
    ) -> list[Document]:
        settings.pop("verbose", None)  # LangChain's own
        asked = WikiRetriever(**dict(self) | settings)
        if asked.entity is not None:
            lines = self.index.lines(asked.entity, query, asked.k)
            return [_document(line.text, asdict(line)) for line in lines]
        passages = self.index.search(query, asked.k, asked.other_versions, asked.reranker)
        return [_document(passage.indexed_text, asdict(passage)) for passage in passages]


def _document(content: str, metadata: dict[str, Any]) -> Document:
    del metadata["text"]
    return Document(content, metadata=metadata)
