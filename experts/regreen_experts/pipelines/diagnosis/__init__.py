"""Finds the cause of a failure without changing or running anything.

It starts from `Facts` and ends with a `Conclusion`. With a model, a `DiagnosisLoop` lets it call
read-only `Tools`, and checks every line that it cites. With none, `plain_conclusion` words the
best past case or suspect.

    conclusion = DiagnosisLoop(model, facts, tools, prompt).conclusion(job, warn)
"""
