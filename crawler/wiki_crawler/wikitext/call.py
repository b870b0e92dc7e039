"""One use of a template, with its arguments expanded."""

from collections.abc import Mapping
from dataclasses import dataclass

from wiki_crawler.wikitext.preprocess import symbol


@dataclass(frozen=True)
class Call:
    name: str  # in lower case
    arguments: Mapping[str, str]  # positional ones under "1", "2", ...

    def __getitem__(self, key: int | str) -> str:
        return self.arguments.get(str(key), "").strip()

    @property
    def symbol(self) -> str:
        """The first argument, which may be a character that wikitext has a use for."""
        # An unescaped "=" makes an argument with an empty name, and "|" makes two empty ones.
        unescaped = "=" if "" in self.arguments else "|" if "2" in self.arguments else ""
        return symbol(self[1] or unescaped)

    @property
    def positional(self) -> list[str]:
        return [self[key] for key in self.arguments if key.isdecimal() and self[key]]

    @property
    def named(self) -> dict[str, str]:
        return {key: self[key] for key in self.arguments if not key.isdecimal() and self[key]}
