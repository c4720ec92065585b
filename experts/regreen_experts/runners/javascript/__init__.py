"""JavaScript and TypeScript: `Vitest`, `Jest` and `NodeTest`.

`package.py` reads which of them a `package.json` uses. Each runs with a reporter of ours, from
`reporters/`, whose lines `events.py` reads.

    script_of(sources, "web").runner  # "vitest", for `"test": "vitest run"`
"""
