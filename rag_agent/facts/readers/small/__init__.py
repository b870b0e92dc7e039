"""The small network that `memorizer` recalls with, and that checkpoints of format 1 read with."""
