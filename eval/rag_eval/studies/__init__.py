"""Plan the games of a study."""
