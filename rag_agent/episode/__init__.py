"""Play one game with one agent, record it, and replay the record."""
