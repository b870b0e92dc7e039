"""The readers, each of which turns the passages retrieved for a fact into an answer."""
