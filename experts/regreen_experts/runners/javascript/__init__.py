"""JavaScript and TypeScript: Vitest, Jest, Mocha, Bun, Deno and `node --test`.

`packages.py` finds the packages, and `script.py` follows each one's test script down to its steps.
`tools.py` runs them: a known runner as one of `suites/`, with a reporter from `reporters/` whose
lines `events.py` reads, and any other step through `steps.py`.

    [step.text for step in Scripts(manifest, members).steps("test")]  # ["tsc", "vitest run"]
"""
