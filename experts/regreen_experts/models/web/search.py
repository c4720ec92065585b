"""A web search: queries -> search -> filter -> fetch -> extract -> compress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from urllib.parse import urlencode

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.models.web.digest import compress, extract
from regreen_experts.models.web.fetching import Skipped, fetch
from regreen_experts.models.web.hosts import host_of, is_wanted
from regreen_experts.models.web.queries import queries_for
from regreen_experts.models.web.services import PAGES, SERVICES, Result
from regreen_experts.models.web.settings import WebSettings
from regreen_experts.symbols import SymbolIndex
from regreen_memory.masking import Gate

_SECONDS = 25.0


class WebSearch(Struct, frozen=True):
    settings: WebSettings
    warn: Callable[[str], None]
    gate: Callable[[], Gate] = Gate

    def digest(
        self, job: Job, index: SymbolIndex, failure: Failure, suspects: Sequence[Suspect]
    ) -> str:
        """Empty if nothing was found. Trouble is a warning, and never an error."""
        if find_spec("trafilatura") is None:
            self._skip("it needs trafilatura. Install Regreen with its extra, as `regreen[web]`")
            return ""
        gate = self.gate()
        queries = [q for q in queries_for(index, failure, suspects) if not gate.spans(q)]
        allowed = set(map(host_of, self.settings.allow_hosts)) - {""}
        pages = []
        # The last round needs time too.
        with job.part(min(_SECONDS, job.remaining / 3)) as part:
            for result in self._results(part, queries, allowed):
                with suppress(Skipped):
                    pages.append(extract(result.html or fetch(part, result.url, allowed), queries))
        return compress(pages, queries)

    def _results(self, job: Job, queries: Sequence[str], allowed: set[str]) -> Iterator[Result]:
        service, usual = SERVICES[self.settings.search]
        base = (self.settings.url.strip() or usual).rstrip("/").removesuffix("/search")
        if "://" not in base:
            self._skip("set `web.url` to the service's address, with http:// or https://")
            return

        def ask(path: str, parameters: dict[str, str]) -> bytes:
            if "q" in parameters:
                job.report("model", f"Searching the web for: {parameters['q']}")
            return fetch(job, f"{base}{path}?{urlencode(parameters)}", {host_of(base)})

        seen: set[str] = set()
        try:
            for result in service(ask, queries):
                if result.url not in seen and is_wanted(result.url, allowed):
                    seen.add(result.url)
                    yield result
                if len(seen) == PAGES:
                    return
        except Skipped as skipped:
            is_off = self.settings.search == "searxng" and str(skipped).endswith("403")
            remedy = ". Add json to `search.formats` in its settings" if is_off else ""
            self._skip(f"{host_of(base)} {skipped}{remedy}")

    def _skip(self, cause: str) -> None:
        self.warn(f"Went on without web search: {cause}.")
