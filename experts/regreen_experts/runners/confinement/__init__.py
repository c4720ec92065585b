"""Keeps changed code away from real things: it writes only in its copy, and reaches only servers
that it started or that the user approved.

The user's unchanged tests run freely, and are watched. `Permissions` takes in what they did outside
their copy, and so knows what changed code needs: a private copy of a folder, or the user's yes.
Each test process has a `Confinement`, which wraps its command in the `Layer` that was proved to
hold on this machine, and afterwards tells what was denied.

    confinement = Confinement(copy, permissions, services, {}, enforces=True)
    command, variables = confinement.wrap(command, cwd, variables)
    denied = confinement.review(patch)  # After the command has run.

`inside/` runs beside the tests. `sandbox.py` is the stricter choice, for unchanged tests too.
"""
