"""What the hero can work out from memory and facts, for the rules and the network alike.

These are quantities and whereabouts. Nothing here ranks an option or picks a goal.
"""
