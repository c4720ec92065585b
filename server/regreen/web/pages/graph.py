"""The graph of the notes' links: every group of linked notes, or the notes around one."""

from msgspec.structs import replace
from starlette.responses import Response

from regreen.api import Browsing
from regreen.web import drawing
from regreen.web.visit import Visit


def show(visit: Visit) -> Response:
    browsing, around = Browsing(visit.workspace), None
    links = browsing.links()
    groups = drawing.groups(links)
    if id := visit.field("around"):
        around = replace(visit, id=id).subject(visit.workspace.notes.get).note
        groups = [group for group in groups if around.id in group]
    paged = visit.paged(groups, 10)
    return visit.page(
        "graph.html",
        paged=paged,
        around=around,
        drawings=[(len(g), drawing.draw(links, around.id if around else g[0])) for g in paged.rows],
        notes=browsing.notes,
        linked=len(links),
        box_size=(drawing.WIDTH, drawing.HEIGHT),
        lines_of=drawing.lines_of,
    )
