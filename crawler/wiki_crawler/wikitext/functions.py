"""The parser functions that templates are written with. None means not understood."""

import ast
import html
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wiki_crawler.wikitext.syntax import Code

_LONGEST_EXPRESSION = 200
_LONGEST_PLAIN_LABEL = 100
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class Operand:
    """An argument that is expanded only when its branch is taken."""

    key: Code | None
    value: Code
    expand: Callable[[Code], str]

    def label(self) -> str:
        code = self.value if self.key is None else self.key
        # A switch over every monster has hundreds of plain labels, and is used on long lists.
        plain = len(code) == 1 and isinstance(code[0], str) and len(code[0]) < _LONGEST_PLAIN_LABEL
        return html.unescape(str(code[0]) if plain else self.expand(code)).strip()

    def whole(self) -> str:
        before = () if self.key is None else (*self.key, "=")
        return self.expand((*before, *self.value)).strip()


def calculate(expression: str) -> float | None:
    """Work out plain arithmetic, or one comparison."""

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(int(number) | float(number)):
                return float(number)
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](value(operand))
            case ast.BinOp(left, between, right) | ast.Compare(left, [between], [right]):
                return _OPERATORS[type(between)](value(left), value(right))
        raise SyntaxError(expression)

    if len(expression) > _LONGEST_EXPRESSION:
        return None
    try:
        return value(ast.parse(html.unescape(expression).strip(), mode="eval").body)
    except (SyntaxError, ValueError, KeyError, ArithmeticError):
        return None


def _branch(taken: bool, operands: Sequence[Operand]) -> str:
    index = 0 if taken else 1
    return operands[index].whole() if index < len(operands) else ""


def _if_equal(left: str, operands: Sequence[Operand]) -> str:
    return _branch(html.unescape(left) == html.unescape(_branch(True, operands)), operands[1:])


def _switch(subject: str, cases: Sequence[Operand]) -> str:
    subject = html.unescape(subject)
    matched, default = False, None
    for case in cases:
        label = case.label()
        matched = matched or label == subject
        if case.key is not None and matched:
            return case.expand(case.value).strip()
        if label == "#default" or (case.key is None and case is cases[-1]):
            default = case
    return default.expand(default.value).strip() if default else ""


def _expression(text: str, _: Sequence[Operand]) -> str | None:
    return None if (number := calculate(text)) is None else f"{number:.14g}"


def _if_expression(text: str, operands: Sequence[Operand]) -> str | None:
    return None if (number := calculate(text)) is None else _branch(bool(number), operands)


FUNCTIONS: dict[str, Callable[[str, Sequence[Operand]], str | None]] = {
    "#if": lambda text, operands: _branch(bool(text), operands),
    "#ifeq": _if_equal,
    "#switch": _switch,
    "#expr": _expression,
    "#ifexpr": _if_expression,
    "lc": lambda text, _: text.lower(),
    "uc": lambda text, _: text.upper(),
    "lcfirst": lambda text, _: text[:1].lower() + text[1:],
    "ucfirst": lambda text, _: text[:1].upper() + text[1:],
    "#tag": lambda tag, operands: "" if tag == "ref" else _branch(True, operands),
    "ns": lambda number, _: "" if number == "0" else number,
    "formatnum": lambda text, _: text,
    **dict.fromkeys(("displaytitle", "defaultsort"), lambda _, __: ""),
}
