"""Train the networks: reading, then behaviour cloning, DAgger and PPO. Begin with `train.py`."""
