"""The web view: pages made on the server, with no script, for this machine's user alone.

`Guard` lets a request in, and `app.py` routes it to a page: a function that fills a template.
A `Visit` is one request, and `WebState` is what lasts from one to the next.

    serve(workspace, port=0, announce=print)
"""
