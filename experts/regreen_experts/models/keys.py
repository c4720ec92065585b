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


def is_vendor(address: Address) -> bool:
    return address.host in _VENDORS and address.scheme == "https"


def is_same_server(url: str, other: str) -> bool:
    try:
        return bool(url.strip()) and str(address_of(url)) == str(address_of(other))
    except ServerError:
        return False
