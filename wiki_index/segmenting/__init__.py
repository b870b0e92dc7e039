"""Cut pages into passages and lines, and work out which monster or item each is about."""
