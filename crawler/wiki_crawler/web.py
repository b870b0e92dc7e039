"""A polite HTTP client: one request at a time, a pause between them, and retries that back off."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from rag_base.errors import UserError

AGENT = "nethack-rag"
ATTEMPTS = 5
LONGEST_WAIT = 600  # seconds; a server that asks for more is better visited another day
USE_THE_DUMP = "Download the wiki's dump in a browser, and run: nethack-rag crawl DUMP"
_TIMEOUT = 15, 60  # seconds to connect, and between bytes
_MOST_REDIRECTS = 10
_PASSING_ERROR = re.compile(r"maxlag|ratelimited|internal_api_error_\w*")
_CHALLENGE = re.compile(rb"<title>(Just a moment|Attention Required|Making sure you)|_cf_chl_opt")

_Result = TypeVar("_Result")


class RequestFailed(UserError):
    """One address failed, though others on the same server may work."""

    def __init__(self, url: str, trouble: str, advice: str) -> None:
        super().__init__(f"{_short(url)} failed: {trouble}. {advice}")
        self.trouble = trouble


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes  # one byte over the limit if the whole would be more


class Client:
    def __init__(self, delay: float, notify: Callable[[str], None]) -> None:
        self.delay = delay
        self._notify = notify
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"{AGENT}/{version('nethack-rag-agent')} (crawler)"
        self._last_reply: float | None = None

    def close(self) -> None:
        self._session.close()

    def get(
        self,
        url: str,
        limit: int,
        headers: Mapping[str, str] | None = None,
        may_follow: Callable[[str], bool] = lambda url: True,
    ) -> Reply:
        """Fetch up to `limit` bytes. A redirect that may not be followed is the reply."""

        def read(response: requests.Response) -> Reply:
            body = _read(response, limit)
            refuse_challenge(url, body)
            return Reply(response.url, response.status_code, response.headers, body)

        return self._follow(url, headers or {}, may_follow, read)

    def stream(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        """Open a download, for the caller to read and close."""
        return self._follow(url, headers, lambda url: True, lambda response: response)

    def _follow(
        self,
        url: str,
        headers: Mapping[str, str],
        may_follow: Callable[[str], bool],
        read: Callable[[requests.Response], _Result],
    ) -> _Result:
        redirects = failures = 0
        while redirects <= _MOST_REDIRECTS:
            asked = 0.0
            try:
                response = self._send(url, headers)
                target = urljoin(url, response.headers.get("Location", ""))
                if response.is_redirect and may_follow(target):
                    response.close()
                    url, redirects = target, redirects + 1
                    continue
                if (trouble := _trouble(response)) is None:
                    return read(response)
                refuse_challenge(url, _read(response, 2**16))
                asked = _retry_after(response)
            except (requests.RequestException, ValueError) as error:
                trouble = _cause(error)
                if self._last_reply is None:  # no server was ever there, so waiting is no use
                    raise UserError(
                        f"Cannot reach {_short(url)}: {trouble}. Check the address and the "
                        "network. With no network, run: nethack-rag crawl guide"
                    ) from error
            failures += 1
            self.back_off(url, trouble, failures, asked)
        raise RequestFailed(url, "HTTP redirects in a loop", "Check the address in a browser.")

    def _send(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        if self._last_reply is not None:
            time.sleep(max(0, self._last_reply + self.delay - time.monotonic()))
        response = self._session.get(
            url, headers=headers, timeout=_TIMEOUT, stream=True, allow_redirects=False
        )
        self._last_reply = time.monotonic()
        if response.headers.get("cf-mitigated") == "challenge":
            raise _challenged(url)
        return response

    def back_off(self, url: str, trouble: str, failures: int, asked: float = 0) -> None:
        """Wait before the next attempt, or give up after too many failures in a row."""
        server = urlsplit(url).netloc
        later = "Run the same command later: what was fetched is kept."
        if asked > LONGEST_WAIT:
            raise UserError(f"{server} asks for a wait of {asked:.0f} s ({trouble}). {later}")
        if failures == ATTEMPTS:
            # Other statuses are about the server, which then should be left alone.
            if trouble == describe(HTTPStatus.INTERNAL_SERVER_ERROR):
                raise RequestFailed(url, f"{trouble}, {ATTEMPTS} times", later)
            raise UserError(f"{server} failed {ATTEMPTS} times in a row ({trouble}). {later}")
        wait = max(asked, self.delay * 2**failures)
        self._notify(f"{server}: {trouble}. Trying again in {wait:.0f} s.")
        time.sleep(wait)


def is_challenge(body: bytes) -> bool:
    """Recognise a page that keeps crawlers out, but not a wiki's text that quotes one."""
    is_wiki = b"mw-content-text" in body or b"<mediawiki" in body or body.startswith(b"{")
    return not is_wiki and _CHALLENGE.search(body) is not None


def refuse_challenge(url: str, body: bytes) -> None:
    if is_challenge(body):
        raise _challenged(url)


def describe(status: int) -> str:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    return f"HTTP {status} {phrase}".strip()


def _short(url: str) -> str:
    """Cut our own query off an API's address."""
    return url.partition("?action=")[0]


def _challenged(url: str) -> UserError:
    place = urlsplit(url).netloc or url
    return UserError(f"{place} gave a challenge page, which keeps crawlers out. {USE_THE_DUMP}")


def _trouble(response: requests.Response) -> str | None:
    """Say what is wrong with a reply that is worth asking for again."""
    if passing := _PASSING_ERROR.search(response.headers.get("MediaWiki-API-Error", "")):
        return f"the wiki is busy: {passing[0]}"
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS or response.status_code >= 500:
        return describe(response.status_code)
    return None


def _retry_after(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _read(response: requests.Response, limit: int) -> bytes:
    body = bytearray()
    with response:
        for chunk in response.iter_content(2**16):
            body += chunk
            if len(body) > limit:
                break
    return bytes(body[: limit + 1])


def _cause(error: BaseException) -> str:
    """Name the first fault, such as "Connection refused", without the wrappers around it."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return getattr(error, "strerror", None) or str(error)
