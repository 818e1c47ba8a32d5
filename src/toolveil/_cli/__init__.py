"""The `toolveil` command. Each subcommand loads only its own code."""

import argparse
import io
import os
import sys
from importlib import import_module

from toolveil._cli.usage import Parser
from toolveil._errors import UsageError

_COMMANDS = {
    "check": "check the LLM tools in a project, without running it",
    "proxy": "pin and limit the arguments of any MCP server's tools",
}


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        command = _parser().parse_args(sys.argv[1:2]).command
        status: int = import_module(f"toolveil._cli.{command}").run(sys.argv[2:])
        return status
    except UsageError as error:
        from toolveil._check.reports.text import printable

        print(f"toolveil: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _parser() -> Parser:
    parser = Parser(prog="toolveil", epilog="Each command has its own --help.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="{check,proxy}")
    for name, text in _COMMANDS.items():
        commands.add_parser(name, help=text)
    return parser


class _Version(argparse.Action):
    """Looks the version up only if it is asked for, since that is slow."""

    def __call__(self, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"toolveil {version('toolveil')}")
        raise SystemExit
