"""`toolveil check`: mypy with the plugin, for a project that has no configuration for it."""

import gc
import io
import os
import sys
from importlib.util import find_spec

from toolveil._cli import json_report, sarif_report, text_report
from toolveil._cli.options import UsageError, parse

_NEEDS_MYPY = (
    'check needs mypy: install toolveil with its "mypy" extra, as in pip install "PATH[mypy]" '
    'or pip install "toolveil[mypy] @ git+URL"'
)


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _check()
    except UsageError as error:
        print(f"toolveil: {text_report.printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _check() -> int:
    options = parse(sys.argv[1:])
    if find_spec("mypy") is None:
        raise UsageError(_NEEDS_MYPY)
    from toolveil._cli.survey import survey

    result = survey(options)
    gc.freeze()  # or Python would walk all of mypy's trees once more on its way out
    if options.format == "text":
        print(
            text_report.render(result, options.list, text_report.has_colour(sys.stdout)), flush=True
        )
    else:
        print(
            {"json": json_report, "sarif": sarif_report}[options.format].render(result), flush=True
        )
    return result.exit_status()
