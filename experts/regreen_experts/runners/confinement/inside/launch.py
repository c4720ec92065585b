"""`python -I -S launch.py RULES COMMAND...` runs a command under what Linux can enforce."""

import os
import sys

sys.path.append(os.path.dirname(os.path.abspath(__file__)))

from regreen_guard.linux import launch

launch(sys.argv[1], sys.argv[2:])
