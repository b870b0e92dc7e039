"""Choose the API key that a server may be sent."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from rag_base.errors import UserError

OPENAI_HOST = "api.openai.com"


def api_key(url: str) -> str:
    """Read the key for this server from the environment. It is empty if none may be sent."""
    variable = _variable(url)
    key = os.environ.get(variable, "").strip() if variable else ""
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{variable} holds characters that no key has. Set it again.")
    return key


def key_advice(url: str) -> str:
    """Tell a user how to give this server a key."""
    if variable := _variable(url):
        return f"Set {variable} to its key."
    return "No key is sent over plain HTTP. Use https, or a tunnel to localhost."


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _variable(url: str) -> str | None:
    parts = urlsplit(url)
    if parts.scheme == "https" and parts.hostname == OPENAI_HOST:
        return "OPENAI_API_KEY"
    return "NETHACK_RAG_API_KEY" if parts.scheme == "https" or is_loopback(url) else None
