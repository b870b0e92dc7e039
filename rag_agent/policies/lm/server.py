"""A model server's address and limits. None of these affects a game's result."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from rag_agent import defaults
from rag_base.errors import UserError
from rag_base.settings import within

LONGEST_WAIT = 120  # seconds between tries, if a server asks for as much
_EXAMPLE = "Give, say, --server http://localhost:8000/v1"


@dataclass(frozen=True, slots=True)
class Server:
    url: str
    timeout: float = defaults.TIMEOUT
    retries: int = defaults.RETRIES
    token_budget: int | None = None  # for a whole run, however often it is resumed
    cache: Path | None = None  # a file of answers
    call_log: Path | None = None  # a file of calls, which a run puts in its folder

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", base_url(self.url))
        within("time-out", self.timeout, 0.1, defaults.MAX_TIMEOUT)
        within("number of retries", self.retries, 0, defaults.MAX_RETRIES)
        within("token budget", self.token_budget or 0, 0, defaults.MAX_SEED)

    @property
    def longest_call(self) -> float:
        """The seconds that one call can take, with all its retries."""
        return (self.retries + 1) * (self.timeout + LONGEST_WAIT)


def base_url(typed: str) -> str:
    """Normalise a server's address. Errors do not quote it, since it may hold a secret."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"http://{typed}")
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not (sound and re.fullmatch(r"[!-~]+", typed)):
        raise UserError(f"The server's address is no http or https URL. {_EXAMPLE}")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UserError(
            "The server's address has a user, a password or a query. "
            "Put a key in NETHACK_RAG_API_KEY, or in OPENAI_API_KEY for OpenAI itself."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"
