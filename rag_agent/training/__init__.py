"""Train the networks: reading, then behaviour cloning, DAgger and fights. See `train.py`."""
