"""Edits an XML file in place, keeping every other byte.

BOINC's PHP and C++ read these files with parsers of their own, to which `<a></a>` and `<a/>` are not the same. So a
tree that a library writes out again would not do.
"""
from __future__ import annotations

import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from .command import Refusal


@dataclass
class Element:
    tag: str
    start: int  # the offset of its opening tag
    close: int = 0  # of its closing tag; for `<a/>`, of what follows
    text: str = ""
    children: list[Element] = field(default_factory=list)

    def all(self, tag: str) -> list[Element]:
        return [child for child in self.children if child.tag == tag]

    def value(self, tag: str) -> str | None:
        """BOINC takes the last of several."""
        found = self.all(tag)
        return found[-1].text.strip() if found else None


class Document:
    """An edit makes the elements found before it stale."""

    def __init__(self, path: Path, root_tag: str) -> None:
        self.path = path
        self.data = path.read_bytes() if path.exists() else f"<{root_tag}>\n</{root_tag}>\n".encode()
        self.root = self._parse()
        if self.root.tag != root_tag:
            raise Refusal(f"{path}: found <{self.root.tag}>, expected <{root_tag}>")

    def _parse(self) -> Element:
        parser, open_elements = expat.ParserCreate(), [Element("", 0)]

        def start(tag: str, attributes: dict[str, str]) -> None:
            element = Element(tag, parser.CurrentByteIndex)
            open_elements[-1].children.append(element)
            open_elements.append(element)

        def end(tag: str) -> None:
            open_elements.pop().close = parser.CurrentByteIndex

        def text(words: str) -> None:
            open_elements[-1].text += words

        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
        try:
            parser.Parse(self.data, True)
        except expat.ExpatError as error:
            raise Refusal(f"{self.path}: {error}") from None
        return open_elements[0].children[0]

    def _splice(self, start: int, end: int, text: str) -> None:
        self.data = self.data[:start] + text.encode() + self.data[end:]
        self.root = self._parse()

    def _margin(self, element: Element) -> str:
        line = self.data[self.data.rfind(b"\n", 0, element.start) + 1:element.start]
        return line[:len(line) - len(line.lstrip())].decode()

    def _fill(self, element: Element, contents: str, keep: bool) -> None:
        inside = self.data.index(b">", element.start) + 1
        if self.data[inside - 2:inside] == b"/>":
            self._splice(inside - 2, inside, f">{contents}</{element.tag}>")
        else:
            self._splice(len(self.data[:element.close].rstrip()) if keep else inside, element.close, contents)

    def source(self, element: Element) -> str:
        end = self.data.index(b">", element.close) + 1
        return textwrap.dedent(self._margin(element) + self.data[element.start:end].decode())

    def append(self, parent: Element, text: str) -> None:
        margin = self._margin(parent)
        inner = max([margin + "  ", *map(self._margin, parent.children[:1])], key=len)
        self._fill(parent, f"\n{textwrap.indent(text, inner)}\n{margin}", keep=True)

    def set(self, parent: Element, tag: str, value: str) -> None:
        if found := parent.all(tag):
            self._fill(found[-1], value, keep=False)
        else:
            self.append(parent, f"<{tag}>{value}</{tag}>")
