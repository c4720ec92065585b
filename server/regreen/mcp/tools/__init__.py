"""The tools. Their names, arguments and answers are public.

`recalling.py` reads notes, `saving.py` writes them, and `running.py` runs the project's tests.
A tool's docstring is its description, which the assistant reads.

    TOOLS["locate"].call(workspace, job, TOOLS["locate"].read({"tests": ["test_cart.py"]}))
"""

from regreen.mcp.tools import recalling, running, saving

TOOLS = {tool.name: tool for tool in (*recalling.TOOLS, *saving.TOOLS, *running.TOOLS)}
