"""The ways in which work ends early."""


class RegreenError(Exception):
    """Wrong use or a broken set-up. The message names the cause and the remedy."""


class PutOff(Exception):
    """Work that nobody asked for has come to a step that needs a yes, or would take too long."""


class Cancelled(Exception):
    """The user stopped the job."""
