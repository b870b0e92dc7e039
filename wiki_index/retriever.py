"""The index as a LangChain retriever."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from wiki_index.index import WikiIndex
from wiki_index.segmenting.passages import Passage


class WikiRetriever(BaseRetriever):
    """Each document is a passage, whose metadata holds its title, address and licence."""

    index: WikiIndex
    k: int = 5
    other_versions: bool = False
    reranker: str | None = None

    @classmethod
    def open(cls, path: Path | str, device: str = "auto", **settings: Any) -> "WikiRetriever":
        return cls(index=WikiIndex.open(path, device), **settings)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        passages = self.index.search(query, self.k, self.other_versions, self.reranker)
        return [_document(passage) for passage in passages]


def _document(passage: Passage) -> Document:
    metadata = asdict(passage)
    del metadata["text"]
    return Document(passage.indexed_text, metadata=metadata)
