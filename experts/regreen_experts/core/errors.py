"""The two ways in which work ends early."""


class RegreenError(Exception):
    """Wrong use or a broken set-up. The message names the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the job."""
