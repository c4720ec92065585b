"""Keeps secrets out of a request, and puts those of the code back into the reply."""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from regreen_experts.models.model import Message, Reply, Request
from regreen_memory.masking import MASK, REDACTED, Gate
from regreen_memory.masking.masks import numbered


class Masking:
    """For one task. A secret that stands in the code gets a numbered mask, which a reply may keep.

    Any other is never put back: a model could otherwise move a key from `.env` into the source.
    """

    def __init__(
        self, gate: Callable[[], Gate] = Gate, code: Callable[[], str] = lambda: ""
    ) -> None:
        """`code` gives the text of the source files, if the model's replies may change them."""
        self._read_gate, self._read_code = gate, code
        self._masks: dict[str, str] = {}

    @cached_property
    def _gate(self) -> Gate:
        return self._read_gate()

    @cached_property
    def _code(self) -> str:
        return self._read_code()

    def request(self, request: Request) -> Request:
        enough = request.enough
        return replace(
            request,
            messages=tuple(Message(m.role, self._masked(m.content)) for m in request.messages),
            start=self._masked(request.start),
            enough=(lambda text: enough(self._restored(text))) if enough else None,
        )

    def reply(self, reply: Reply) -> Reply:
        text = self._restored(reply.text)
        masks = tuple(mask for mask in dict.fromkeys(MASK.findall(text)) if mask not in self._code)
        return replace(reply, text=text, masks=masks)

    def _masked(self, text: str) -> str:
        return self._gate.masked(text, self._mask)

    def _mask(self, secret: str) -> str:
        if secret not in self._masks:
            taken = set(self._masks.values())
            free = (m for n in range(1, 10_000) if (m := numbered(n)) not in taken)
            unused = (mask for mask in free if mask not in self._code)
            self._masks[secret] = next(unused, REDACTED) if secret in self._code else REDACTED
        return self._masks[secret]

    def _restored(self, text: str) -> str:
        secrets = {mask: secret for secret, mask in list(self._masks.items()) if mask != REDACTED}
        return MASK.sub(lambda found: secrets.get(found[0], found[0]), text)
