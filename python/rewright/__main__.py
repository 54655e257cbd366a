"""The `rewright` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's own handler would wait for the native code to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["rewright", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
