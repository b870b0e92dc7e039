"""Teaching the reader: to read, to choose as `oracle` does, and then from its own results."""
