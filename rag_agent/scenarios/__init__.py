"""Short trials in pairs of twins: the two look alike, and the opposite action is right in each."""
