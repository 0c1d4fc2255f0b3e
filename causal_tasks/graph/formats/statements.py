"""The statements in braces that DOT and dagitty share: chains, groups and attributes.

pydot reads neither dagitty's arrows nor the defaults of `edge [...]`, and is slow on large graphs.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from html import unescape
from itertools import product
from typing import NamedTuple, NoReturn

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph.formats.assembly import check_edge_count

Attributes = dict[str, str]

DOT_TYPES = ("digraph", "graph")
DAGITTY_TYPES = ("dag", "pdag", "mag", "pag")
_DEEPEST, _MOST_ATTRIBUTES = 100, 200
_BLANK = r"(?:\s|//[^\n]*+|\#[^\n]*+|/\*.*?\*/)*+"
_OPENING = re.compile(
    rf'{_BLANK}(?:strict\s+)?(?P<type>[a-z]++)(?:\s*+"(?:[^"\\]|\\.)*+"|\s++[\w.]++)?{_BLANK}\{{',
    re.IGNORECASE | re.DOTALL,
)
_TOKENS = (
    rf"{_BLANK}(?:(?P<arrow><->|<-@|<-|@-[->@]|--@|->|--)"
    r"|(?P<word>-?[\d.]++[eE][-+]\d++|(?<![\w.])-[\d.]++|(?:[\w.]|[^\x00-\x7f\s])++)"
    r'|"(?P<quoted>(?:[^"\\]|{escape})*+)"|(?P<sign>.)|\Z)'
)
_DOT_TOKEN = re.compile(_TOKENS.replace("{escape}", r"\\."), re.DOTALL)
_DAGITTY_TOKEN = re.compile(_TOKENS.replace("{escape}", r'\\"?'), re.DOTALL)
_DOT_ESCAPES = {'"': '"', "\\": "\\", "n": "\n", "r": "\r", "\n": "", "\r\n": ""}


class Link(NamedTuple):
    left: str
    arrow: str
    right: str
    attributes: Attributes


@dataclass
class Statements:
    """What a text declares. `attributes` are those of the whole graph."""

    type: str
    attributes: Attributes = field(default_factory=dict)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)


def type_of(text: str) -> str | None:
    """The word before the opening brace, if the text opens as DOT and dagitty do."""
    opening = _OPENING.match(text)
    if opening is None:
        return None
    word = opening["type"].lower()
    # A name in `Graph.parse` may hold braces, so a strange word is a typo only if it is a near one.
    return word if get_close_matches(word, DOT_TYPES + DAGITTY_TYPES) else None


def parse(text: str) -> Statements:
    """Read one graph.

    >>> [link[:3] for link in parse("dag { a -> {b c} }").links]
    [('a', '->', 'b'), ('a', '->', 'c')]
    """
    opening = _OPENING.match(text)
    if opening is None:
        raise InputError("It must open like 'digraph {' or 'dag {'.")
    if opening["type"].lower() not in DOT_TYPES + DAGITTY_TYPES:
        raise unknown("type of graph", opening["type"], DOT_TYPES + DAGITTY_TYPES)
    return _Parser(text, opening.end(), Statements(opening["type"].lower())).whole()


class _Token(NamedTuple):
    type: str
    text: str
    start: int


class _Parser:
    def __init__(self, text: str, start: int, found: Statements) -> None:
        self._text, self._found = text, found
        self._is_dot = found.type in DOT_TYPES
        self._tokens = self._scan(start)
        self._next = next(self._tokens)

    def whole(self) -> Statements:
        self._block({"node": {}, "edge": {}, "graph": self._found.attributes}, depth=0)
        self._skip(";")
        if self._next.type != "end":
            self._fail("the end, as a file holds one graph")
        return self._found

    def _block(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """The statements up to the closing brace. Returns the nodes that they name."""
        if depth > _DEEPEST:
            raise InputError(f"Its braces nest deeper than the limit of {_DEEPEST}.")
        named: dict[str, None] = {}
        while not self._skip("}"):
            if self._skip(";") or self._skip(","):
                continue
            if keyword := self._keyword("node", "edge", "graph"):
                if self._next[:2] != ("sign", "["):
                    self._fail(f"'[', as {keyword!r} is a keyword unless it is in quotes")
                self._attributes(defaults[keyword])
            else:
                named.update(dict.fromkeys(self._statement(defaults, depth)))
        return list(named)

    def _statement(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        is_name = self._next.type in ("word", "quoted") and not self._is_subgraph()
        first = self._name() if is_name else None
        if first is not None and self._skip("="):
            defaults["graph"][first] = self._name()
            return []
        groups, arrows = [self._group(defaults, depth, first)], []
        while self._next.type == "arrow":
            arrows.append(self._take().text)
            groups.append(self._group(defaults, depth))
        attributes = self._attributes(dict(defaults["edge"]) if arrows else {})
        if not arrows:
            for name in groups[0]:
                self._found.nodes[name].update(attributes)
        for lefts, arrow, rights in zip(groups, arrows, groups[1:], strict=False):
            check_edge_count(len(self._found.links) + len(lefts) * len(rights))
            self._found.links += (Link(a, arrow, b, attributes) for a, b in product(lefts, rights))
        return [name for group in groups for name in group]

    def _group(
        self, defaults: dict[str, Attributes], depth: int, first: str | None = None
    ) -> list[str]:
        """One end of an edge: a node, a list of nodes, or a block."""
        if first is None:
            if self._is_subgraph():
                self._take()
                if self._next.type != "sign":
                    self._name()
                if self._next[:2] != ("sign", "{"):
                    self._fail("'{'")
            if self._skip("{"):
                inner = {"node": {**defaults["node"]}, "edge": {**defaults["edge"]}, "graph": {}}
                return self._block(inner, depth + 1)
        names = [self._name() if first is None else first]
        while self._is_dot and self._next[:2] in (("sign", ":"), ("sign", ",")):
            is_port, name = self._take().text == ":", self._name()
            if not is_port:
                names.append(name)
        for name in names:
            if name not in self._found.nodes:
                self._found.nodes[name] = dict(defaults["node"])
        return names

    def _attributes(self, attributes: Attributes) -> Attributes:
        """Add those in the square brackets that follow, if any do."""
        while self._skip("["):
            while not self._skip("]"):
                key = self._name()
                attributes[key] = self._name() if self._skip("=") else "true"
                if len(attributes) > _MOST_ATTRIBUTES:
                    raise InputError(f"A list passes the limit of {_MOST_ATTRIBUTES} attributes.")
                if not self._skip(","):
                    self._skip(";")
        return attributes

    def _name(self) -> str:
        if self._next.type not in ("word", "quoted"):
            self._fail("a name, in quotes unless it is a plain word, or a closing bracket")
        parts = [self._take().text]
        while self._skip("+"):
            if self._next.type != "quoted":
                self._fail("text in quotes")
            parts.append(self._take().text)
        return "".join(parts)

    def _is_subgraph(self) -> bool:
        return self._is_dot and self._next.type == "word" and self._next.text.lower() == "subgraph"

    def _keyword(self, *words: str) -> str | None:
        word = self._next.text.lower()
        if self._next.type != "word" or word not in words:
            return None
        return self._take().text.lower() if self._is_dot or self._next.text == "graph" else None

    def _skip(self, sign: str) -> bool:
        return self._next[:2] == ("sign", sign) and bool(self._take())

    def _take(self) -> _Token:
        taken, self._next = self._next, next(self._tokens)
        return taken

    def _fail(self, expected: str) -> NoReturn:
        line = self._text.count("\n", 0, self._next.start) + 1
        found = "ends" if self._next.type == "end" else f"has {self._next.text[:40]!r}"
        raise InputError(f"Line {line} {found} where it needs {expected}.")

    def _scan(self, position: int) -> Iterator[_Token]:
        pattern = _DOT_TOKEN if self._is_dot else _DAGITTY_TOKEN
        while (token := pattern.match(self._text, position)) and (kind := token.lastgroup):
            text, position = token[kind], token.end()
            if kind == "quoted":
                text = self._unescaped(text)
            elif text == "<" and self._is_dot:
                kind, (text, position) = "quoted", self._markup(position)
            yield _Token(kind, text, token.end() - 1)
        while True:
            yield _Token("end", "", len(self._text))

    def _unescaped(self, text: str) -> str:
        if not self._is_dot:
            return text.replace('\\"', '"')
        return re.sub(
            r"\\(\r\n|.)", lambda pair: _DOT_ESCAPES.get(pair[1], pair[0]), text, flags=re.DOTALL
        )

    def _markup(self, start: int) -> tuple[str, int]:
        """The words of a label in angle brackets, and where it ends."""
        depth = 1
        for bracket in re.compile("[<>]").finditer(self._text, start):
            depth += 1 if bracket[0] == "<" else -1
            if not depth:
                words = re.sub("<[^<>]*>", "", self._text[start : bracket.start()])
                return unescape(words).strip(), bracket.end()
        raise InputError("It has a '<' that is never closed.")
