"""A game as a page that opens from disk."""
