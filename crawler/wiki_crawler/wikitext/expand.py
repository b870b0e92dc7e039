"""Replace every template call on a page.

A template is put into words by the first of: this package's own rendering, the wiki's definition
of it, and its bare arguments. Only the last counts as not understood.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_CALL_DEPTH, MAX_EXPANSION, MAX_TEMPLATE_CALLS, TOO_MANY_CALLS
from wiki_crawler.wiki import canonical, spaced
from wiki_crawler.wikitext import templates
from wiki_crawler.wikitext.call import Call
from wiki_crawler.wikitext.functions import FUNCTIONS, Operand
from wiki_crawler.wikitext.preprocess import literal, preprocess
from wiki_crawler.wikitext.redirects import redirect_target
from wiki_crawler.wikitext.syntax import Code, Parameter, Template, broken_calls, parse

Definitions = Callable[[str], str | None]  # a title, such as "Template:Monsym" -> its wikitext

_PIECE = 8  # what handling a piece of code costs, in characters, so that empty ones count too


class Expansion:
    """The expansion of one page, within that page's limits."""

    def __init__(self, title: str, definitions: Definitions) -> None:
        self.not_understood: Counter[str] = Counter()
        self._definitions = definitions
        names = "PAGENAME", "FULLPAGENAME", "BASEPAGENAME", "SUBPAGENAME"
        self._variables = {"NAMESPACE": "", **dict.fromkeys(names, literal(title))}
        self._calls = 0
        self._characters = 0

    def expand_page(self, wikitext: str) -> str:
        code = parse(preprocess(wikitext))
        self.not_understood.update(f"{name.lower()} left open" for name in broken_calls(code))
        return self._expand(code, {}, 0)

    def _expand(self, code: Code, scope: Mapping[str, str], depth: int) -> str:
        pieces = []
        for node in code:
            if isinstance(node, str):
                piece = node
            elif isinstance(node, Parameter):
                piece = self._parameter(node, scope, self._deeper(depth))
            else:
                piece = self._template(node, scope, self._deeper(depth))
            self._spend(len(piece) + _PIECE)
            pieces.append(piece)
        return "".join(pieces)

    def _parameter(self, node: Parameter, scope: Mapping[str, str], depth: int) -> str:
        name = self._expand(node.name, scope, depth).strip()
        return scope[name] if name in scope else self._expand(node.default or (), scope, depth)

    def _template(self, node: Template, scope: Mapping[str, str], depth: int) -> str:
        def expand(code: Code) -> str:
            return self._expand(code, scope, depth)

        self._calls += 1
        if self._calls > MAX_TEMPLATE_CALLS:
            raise BadPage(TOO_MANY_CALLS)
        self._spend(len(node.arguments) * _PIECE)
        name = expand(node.name).strip()
        if name in self._variables:
            return self._variables[name]
        prefix, colon, rest = name.partition(":")
        prefix = prefix.strip().lower()
        if colon and (prefix in FUNCTIONS or prefix.startswith("#")):
            operands = [Operand(key, value, expand) for key, value in node.arguments]
            return self._function(prefix, rest.strip(), operands)

        arguments, position = {}, 0
        for key, value in node.arguments:
            if key is None:
                position += 1
                arguments[str(position)] = expand(value)
            else:
                arguments[expand(key).strip()] = expand(value).strip()
        return self._render(rest if prefix in ("subst", "safesubst") else name, arguments, depth)

    def _function(self, name: str, subject: str, operands: list[Operand]) -> str:
        if name in FUNCTIONS and (result := FUNCTIONS[name](subject, operands)) is not None:
            return result
        self.not_understood[name] += 1
        return subject if name == "#expr" else ""  # a sum is a fact before it is worked out

    def _render(self, name: str, arguments: Mapping[str, str], depth: int) -> str:
        if name.lower().startswith("template:"):
            name = name.partition(":")[2]
        call = Call(spaced(name).lower(), arguments)
        if (words := templates.render(call, self.not_understood)) is not None:
            return words
        namespace = "" if name.startswith(":") else "Template:"  # {{:Title}} includes an article
        definition = self._definitions(namespace + canonical(name))
        if definition is not None and (target := redirect_target(definition)):
            name = target[0] if target[0].startswith("Template:") else f":{target[0]}"
            return self._render(name, arguments, self._deeper(depth))
        if definition is not None and (code := _parse_definition(definition)) is not None:
            words = self._expand(code, arguments, depth)
            return f"\n{words}" if words.startswith(("{|", "*", "#", ":", ";")) else words
        if call.name in templates.FALLBACKS:
            return templates.FALLBACKS[call.name](call)
        self.not_understood[call.name] += 1
        return templates.bare_arguments(call)

    def _deeper(self, depth: int) -> int:
        if depth == MAX_CALL_DEPTH:
            raise BadPage(f"templates that use one another more than {MAX_CALL_DEPTH} deep")
        return depth + 1

    def _spend(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MAX_EXPANSION:
            raise BadPage(f"templates that expand to more than {MAX_EXPANSION:,} characters")


@lru_cache(maxsize=256)
def _parse_definition(definition: str) -> Code | None:
    """Parse a template, or return None if it is broken or in Lua: its pages can still be read."""
    try:
        code = parse(preprocess(definition, transcluded=True))
    except BadPage:
        return None
    return None if "#invoke" in definition or broken_calls(code) else code
