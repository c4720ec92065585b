"""One file for each part of the web view. A page is a function from a `Visit` to a response.

def listing(visit: Visit) -> Response:
    return visit.page("runs.html", paged=visit.paged(visit.workspace.runs.list()))
"""
