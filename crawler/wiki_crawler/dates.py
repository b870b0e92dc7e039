"""The date of a crawl of the wiki as it once was."""

import re
from datetime import UTC, datetime

from rag_base.errors import UserError

NETHACK_5 = datetime(2026, 5, 1, tzinfo=UTC)  # the start of the month in which it came out


def parse_date(text: str) -> datetime:
    """Read an ISO date or time, a month, or "5.0" for that release. The default zone is UTC."""
    text = text.strip().upper()
    if re.fullmatch(r"(NETHACK[ -]?|V)?5(\.0){0,2}", text):
        return NETHACK_5
    try:
        date = datetime.fromisoformat(text + "-01" * bool(re.fullmatch(r"\d{4}-\d\d", text)))
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise UserError(
            f"--before takes a date such as 2026-05-01, and not {text!r}. "
            "For the wiki as it was before NetHack 5.0 came out, give: --before 5.0"
        ) from error


def needs_the_api(source: str) -> UserError:
    return UserError(
        f"--before needs each page's history, which only a wiki's API gives, and not {source}. "
        "Leave it out, or run: nethack-rag crawl https://nethackwiki.com/api.php --before 5.0"
    )
