"""What the runners that drive a command-line program share.

A runner's folder gives a `Toolchain`, which finds a `Tool` for each package. `ToolSession` lays the
code out in a copy and hands the tool a `RunContext`. The tool runs its program, adds results to the
context's `Tally`, and returns an `Interruption` if a hang or a crash left tests without one.

    exit = context.execute(["go", "test", "-json"], folder, ProgressPatterns())
    context.tally.add("cart_test.go::TestTotal", FailureReason("panic", "index out of range"))
"""
