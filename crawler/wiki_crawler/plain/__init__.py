"""Read plain-text documents, whose structure is in their layout."""
