"""What a crawl can raise: a mistake that stops it, or a page that it goes on without."""

from rag_base.errors import Unfinished, UserError

__all__ = ["BadPage", "Unfinished", "UserError"]


class BadPage(Exception):
    """One page cannot be read. The message is the reason, shown after the page's title."""
