"""`python -m toolveil`."""

import os
import sys

if __name__ == "__main__":
    # Python puts the current folder first, where a checked file could stand in for a module.
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    from toolveil._cli import main

    sys.exit(main())
