# SPDX-License-Identifier: GPL-2.0
"""Draws a table as groups of bars, in SVG."""

from html import escape

# Told apart with any kind of colour vision.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#999999"]

WIDTH, LEFT, RIGHT, TOP = 760, 190, 50, 60
BAR, GAP = 11, 12


def text(x, y, words, attributes=""):
    return f'<text x="{x:.0f}" y="{y}"{attributes}>{escape(words)}</text>'


def bar(x, y, width, colour):
    return f'<rect x="{x}" y="{y}" width="{width:.0f}" height="{BAR - 1}" fill="{colour}"/>'


def draw(title, table, columns):
    """`table` holds values by row, then by column."""
    colours = dict(zip(columns, COLOURS, strict=False))
    scale = (WIDTH - LEFT - RIGHT) / max(max(row.values()) for row in table.values())
    shapes = [text(LEFT, 22, title, ' font-size="15" font-weight="bold"')]
    for place, (column, colour) in enumerate(colours.items()):
        x = LEFT + 110 * place
        shapes += [bar(x, 35, BAR - 1, colour), text(x + BAR + 4, 44, column)]

    y = TOP
    for name, row in table.items():
        shapes.append(text(LEFT - 8, y + BAR - 2, name, ' text-anchor="end"'))
        for column, value in row.items():
            shapes.append(bar(LEFT, y, value * scale, colours[column]))
            end = LEFT + value * scale + 4
            shapes.append(text(end, y + BAR - 2, f"{value:.0f}", ' font-size="10"'))
            y += BAR
        y += GAP

    frame = f'width="{WIDTH}" height="{y}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {frame} fill="white"/>', *shapes, "</svg>\n"])
