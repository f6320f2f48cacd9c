"""Run a command under a CPU limit, and print its CPU seconds and peak kilobytes to standard error.

    python3 -S benches/usage.py SECONDS COMMAND...

Linux counts a parent's size towards its child's peak, so this parent is kept small.
"""

import os
import resource
import sys

seconds, command = int(sys.argv[1]), sys.argv[2:]
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=quiet), 0)[2]
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
