"""Times one pass over a project in a fresh process. `how` is `bare`, or the path of a cache."""

import sys
import time
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex, language_of, parse
from regreen_experts.symbols.indexer import fill


def main(root, how):
    files = SymbolIndex(Sources(root)).files if how == "bare" else ()
    started = time.process_time()
    for file in files:
        parse(language_of(file), (root / file).read_text("utf-8", errors="replace"))
    count = len(files) if how == "bare" else fill(root, Path(how))
    print(time.process_time() - started, count)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
