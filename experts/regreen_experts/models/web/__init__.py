"""Searches the web for a failure, when the user has turned that on.

`WebSearch` writes queries from public words only (`queries`), asks a search service (`services`),
reads a few pages from known hosts (`hosts`, `fetching`) and keeps the apt sentences (`digest`).

    WebSearch(WebSettings("stackexchange"), warn=print).digest(job, index, failure, suspects)
"""
