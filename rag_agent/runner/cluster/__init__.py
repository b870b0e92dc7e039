"""Play games on a Ray cluster. Ray is an extra, so import this only when it is asked for."""
