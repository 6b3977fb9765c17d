#!/usr/bin/env python3
"""Turn OpenCL C files into C strings: ops/real.cl becomes ga_cl_ops_real.

Usage: embed.py ROOT OUT.c OUT.h FILE...

Each string opens with a #line directive, so that a build log names the file.
"""

import re
import sys
from pathlib import Path


def c_characters(text: str) -> str:
    """Spell text as an initialiser list, as C limits the length of a string literal."""
    lines = text.encode().splitlines(keepends=True)
    return "\n".join("".join(f"'\\{byte:o}'," for byte in line) for line in lines)


def main(root: str, source: str, header: str, *files: str) -> None:
    definitions = [f'#include "{Path(header).name}"']
    declarations = ["#pragma once"]
    for file in map(Path, files):
        name = file.resolve().relative_to(Path(root).resolve()).as_posix()
        symbol = "ga_cl_" + re.sub(r"\W", "_", name.removesuffix(".cl"))
        text = f'#line 1 "{name}"\n' + file.read_text(encoding="utf-8")
        definitions.append(f"const char {symbol}[] = {{\n{c_characters(text)}0}};")
        declarations.append(f"extern const char {symbol}[];")
    Path(source).write_text("\n".join(definitions) + "\n", encoding="ascii")
    Path(header).write_text("\n".join(declarations) + "\n", encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
