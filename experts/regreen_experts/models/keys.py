"""Which key may go to which address: a vendor's own goes to that vendor, and nowhere else."""

import os

from regreen_experts.models.address import Address, address_of
from regreen_experts.models.server import ServerError

_VENDORS = {
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "api.deepseek.com": "DEEPSEEK_API_KEY",
    "api.groq.com": "GROQ_API_KEY",
    "api.mistral.ai": "MISTRAL_API_KEY",
    "api.together.xyz": "TOGETHER_API_KEY",
    "api.x.ai": "XAI_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}


def key_variable_for(address: Address, api: str) -> str:
    """Empty if no key belongs there. `api` is `OPENAI` or `ANTHROPIC`.

    Setting `OPENAI_BASE_URL` is how users say that their `OPENAI_API_KEY` is for another server.
    """
    vendors = _VENDORS.get(address.host, "") if address.scheme == "https" else ""
    base = os.environ.get(f"{api}_BASE_URL", "")
    paired = f"{api}_API_KEY" if is_same_server(base, str(address)) else ""
    is_set = (variable for variable in (vendors, paired) if os.environ.get(variable))
    return next(is_set, vendors or paired)


def key_for(address: Address, api: str, named: str, other_remedy: str = "") -> tuple[str, str]:
    """The key's variable and its value. A vendor needs one, as does a variable that is `named`."""
    variable = named or key_variable_for(address, api)
    is_vendor = address.host in _VENDORS and address.scheme == "https"
    if not (key := key_in(variable)) and (is_vendor or named):
        raise ServerError("has no key", f"Set {variable}{other_remedy}.")
    return variable, key


def key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ServerError(f"can't use the key in {variable}, which has a stray character")
    return key


def is_same_server(url: str, other: str) -> bool:
    try:
        return bool(url.strip()) and str(address_of(url)) == str(address_of(other))
    except ServerError:
        return False
