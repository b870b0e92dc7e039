"""Plays the checkpoints of formats 1 and 2, whose network is shown the advice of the rules.

Nothing trains this network. It is here because a stored checkpoint must go on playing as it did.
"""
