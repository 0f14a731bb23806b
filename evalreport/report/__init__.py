"""Results to HTML. Importing this loads neither Altair nor Jinja."""

from evalreport.report.index import render_index
from evalreport.report.renderer import Renderer, render_page

__all__ = ["Renderer", "render_index", "render_page"]
