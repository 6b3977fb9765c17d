"""The manual's pages, and the programs that their C blocks make.

A block with a `main` is a program by itself. A page's other blocks are fragments, which make one
program: its section of preambles.md, and then each in turn, with the earlier ones' variables in
sight. A function that a fragment defines goes before `main`. A block fenced as `output` is what the
C block before it prints.
"""

import re
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PREAMBLES = HERE / "preambles.md"

FENCED = re.compile(r"^([ \t]*)(```+|~~~+) *(\S*)[^\n]*\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
FUNCTION = re.compile(r"^static [^;{=]*\)\n\{\n.*?^\}$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str
    output: str | None = None

    def located(self, text, lines_in=0):
        """So that the compiler's messages point into the page."""
        return f'#line {self.line + lines_in} "{self.page.relative_to(ROOT)}"\n{text}\n'


@dataclass
class Program:
    name: str
    page: Path
    source: str
    blocks: list[Block]  # their outputs come in this order, with a form feed between each two


def read(path):
    return path.read_text(encoding="utf-8")


def prose(page):
    return FENCED.sub("", read(page))


def blocks(page):
    text = read(page)
    return [
        Block(page, text.count("\n", 0, found.start(4)) + 1, found[3].lower(), found[4])
        for found in FENCED.finditer(text)
    ]


def c_blocks(page):
    found = []
    for block in blocks(page):
        if block.language == "c":
            found.append(block)
        elif block.language == "output":
            assert found, f"{page}:{block.line}: no C block comes before this output"
            found[-1].output = (found[-1].output or "") + block.text
    return found


def preamble(page):
    """The blocks under the page's name in preambles.md."""
    section, sections = None, []
    for line in read(PREAMBLES).splitlines():
        section = line[3:] if line.startswith("## ") else section
        sections.append(section)
    return [block for block in c_blocks(PREAMBLES) if sections[block.line - 1] == page.name]


def join(name, page, fragments):
    fragments = preamble(page) + fragments
    functions = statements = ""
    for block in fragments:
        for found in FUNCTION.finditer(block.text):
            functions += block.located(found[0], block.text.count("\n", 0, found.start()))
        rest = FUNCTION.sub(lambda found: "\n" * found[0].count("\n"), block.text)
        statements += "{\n" + block.located(rest + "END_OF_BLOCK();")
    closing = "}" * len(fragments)
    source = f'#include "fragments.h"\n{functions}BEGIN_MAIN\n{statements}{closing}\nEND_MAIN\n'
    return Program(name, page, source, fragments)


def programs(page):
    fragments = []
    for block in c_blocks(page):
        if re.search(r"^int main\(", block.text, re.MULTILINE):
            yield Program(f"{page.stem}-{block.line}", page, block.located(block.text), [block])
        else:
            fragments.append(block)
    if fragments:
        yield join(page.stem, page, fragments)


def translations(page):
    """The rows of the tables that begin "NumPy | gpuarray", as Python and a block of C."""
    inside = False
    for number, line in enumerate(read(page).splitlines(), 1):
        if line.startswith("| NumPy | gpuarray |"):
            inside = True
        elif not line.startswith("|"):
            inside = False
        elif inside and not line.startswith("| ---"):
            row = re.match(r"\| `([^`]+)` \| `([^`]+)` \|", line)
            assert row, f"{page}:{number}: the first two cells must be one expression each"
            yield row[1], Block(page, number, "c", row[2])


PROGRAMS = [program for page in PAGES for program in programs(page)]
