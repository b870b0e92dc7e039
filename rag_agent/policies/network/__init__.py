"""The `reader`: a small trained network that knows a monster or an item only by its lines."""
