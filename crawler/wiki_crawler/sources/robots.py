"""What each server's robots.txt allows."""

from urllib.parse import urlsplit

from protego import Protego

from rag_base.errors import UserError
from wiki_crawler.web import AGENT, LONGEST_WAIT, USE_THE_DUMP, Client

_LONGEST = 500 * 1024  # the bytes that RFC 9309 asks a crawler to read


class Robots:
    """Checks addresses against robots.txt, and slows the client to the pace that it asks for."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._rules: dict[str, Protego] = {}

    def allow(self, url: str) -> bool:
        address = urlsplit(url)._replace(path="/robots.txt", query="", fragment="").geturl()
        if address not in self._rules:
            self._rules[address] = self._read(address)
        return bool(self._rules[address].can_fetch(url, AGENT))

    def _read(self, address: str) -> Protego:
        # By RFC 9309 a 4xx reply allows everything. A 5xx allows nothing, and the client raises.
        reply = self._client.get(address, _LONGEST)
        rules = Protego.parse(reply.body.decode("utf-8-sig", "replace") * (reply.status == 200))
        pause = rules.crawl_delay(AGENT) or 0
        if pause > LONGEST_WAIT:
            raise UserError(f"{address} asks for {pause:.0f} s between requests. {USE_THE_DUMP}")
        self._client.delay = max(self._client.delay, pause)
        return rules
