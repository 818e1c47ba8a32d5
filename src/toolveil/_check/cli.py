"""The command's entry point: options in, a report and an exit status out."""

import gc
import io
import os
import sys

from toolveil._check.errors import UsageError
from toolveil._check.options import parse
from toolveil._check.reports import github, json, sarif, text
from toolveil._check.reports.progress import Progress
from toolveil._check.run import check


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _check()
    except UsageError as error:
        print(f"toolveil: {text.printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _check() -> int:
    command = parse(sys.argv[1:])
    # The syntax trees live to the end, so the collector would walk them again and again in vain.
    gc.disable()
    result = check(command, Progress(sys.stderr))
    gc.freeze()  # or it would walk them once more on the way out
    if command.format == "text":
        report = text.render(result, command.list, text.has_colour(sys.stdout))
    else:
        report = {"json": json, "sarif": sarif, "github": github}[command.format].render(result)
    print(report, flush=True)
    return result.exit_status()
