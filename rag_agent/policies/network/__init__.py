"""The small transformer that chooses for `reader` and `memorizer`, its inputs and its weights."""
