"""Where pages come from. Each source fills a `Cache` with documents that are not yet parsed."""
