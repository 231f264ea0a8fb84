#!/usr/bin/env python3
"""Converts colored terminal output on standard input to an SVG image, up to its first empty line.

docs/coverage.svg is made with:
    script -qc 'cudafit coverage libtorch_cuda.so libxgboost.so' /dev/null | scripts/render_terminal.py
"""

import html
import re
import sys

COLORS = {"0": "#e6edf3", "2": "#8b949e", "1;31": "#ff7b72", "1;32": "#56d364", "1;33": "#e3b341", "1;36": "#56d4dd"}
ESCAPE = re.compile(r"\x1b\[([\d;]+)m")
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8, 18, 14


def render_line(line: str, row_index: int) -> str:
    """Each span has its own position and length, so that the columns align in every monospace font."""
    parts = ESCAPE.split(f"\x1b[0m{line}")[1:]
    spans, column = [], 0
    for style, text in zip(parts[::2], parts[1::2], strict=True):
        if text.strip():
            position = f'x="{MARGIN + column * CELL_WIDTH}" y="{MARGIN + (row_index + 1) * CELL_HEIGHT - 4}"'
            color = COLORS.get(style, COLORS["0"])
            spans.append(
                f'<text {position} textLength="{len(text) * CELL_WIDTH}" fill="{color}">{html.escape(text)}</text>'
            )
        column += len(text)
    return "".join(spans)


def main() -> None:
    lines = sys.stdin.read().splitlines()
    lines = lines[: [*lines, ""].index("")]
    width = 2 * MARGIN + CELL_WIDTH * max(len(ESCAPE.sub("", line)) for line in lines)
    height = 2 * MARGIN + CELL_HEIGHT * len(lines)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" xml:space="preserve"')
    print('     font-family="ui-monospace, Menlo, Consolas, monospace" font-size="13" style="white-space: pre">')
    print('<rect width="100%" height="100%" rx="6" fill="#0d1117"/>')
    for row_index, line in enumerate(lines):
        print(render_line(line, row_index))
    print("</svg>")


if __name__ == "__main__":
    main()
