"""Answer questions about monsters and items from retrieved passages, and log what was read."""
