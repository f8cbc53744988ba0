"""Tables of scores, for a terminal and for a notebook. The first row holds the titles."""

from html import escape


def text_table(rows: list[list[str]]) -> str:
    """Names on the left, and numbers aligned on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)])
        for name, *cells in rows
    )


def html_table(rows: list[list[str]]) -> str:
    """The same rows, which MathJax is told to leave alone."""
    cells = (
        "".join(f"<td>{escape(c)}</td>" if i else f"<th>{escape(c)}</th>" for c in row)
        for i, row in enumerate(rows)
    )
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'
