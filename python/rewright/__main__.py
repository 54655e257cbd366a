"""The `rewright` command."""

import os
import signal
import sys
import sysconfig

from . import _native


def main() -> None:
    # Python's own handler would wait for the native code to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The `prove` extra puts z3 beside this command, which is not on the PATH unless the environment is active.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    sys.exit(_native.main(["rewright", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
