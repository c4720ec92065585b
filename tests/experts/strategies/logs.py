"""An attempt log whose verdicts a test gives, for a strategy that is tested on its own."""

from regreen_experts.core.job import Job
from regreen_experts.verifier.attempt_log import AttemptLog


class _Scripted:
    def __init__(self, context, verify):
        self.context = context
        self.verify = lambda job, candidate: verify(candidate)
        self.undone = self.mends = lambda job, patch: False


def scripted_log(context, verify=None):
    return AttemptLog(Job(), _Scripted(context, verify))
