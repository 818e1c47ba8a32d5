"""`toolveil proxy`: options in, and a server's exit status out."""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from toolveil._cli.usage import Parser
from toolveil._errors import UsageError
from toolveil._proxy.policy import Kind, Policy, Rule

_RULES: dict[Kind, tuple[str, str]] = {
    "pin": ("NAME=VALUE", "hide NAME from the model, and always send VALUE"),
    "secret": ("NAME=VARIABLE", "pin NAME to an environment variable, and mask that everywhere"),
    "allow": ("NAME=VALUE", "let the model set NAME only to VALUE"),
    "under": ("NAME=FOLDER", "let it set NAME only to FOLDER, or an absolute path in it"),
    "match": ("NAME=REGEX", "let it set NAME only to text that matches in full"),
}


def run(arguments: Sequence[str]) -> int:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    parser, command = _parser(), arguments[end + 1 :]
    given, stray = parser.parse_known_args(arguments[:end])
    if stray and (command or stray[0].startswith("-")):
        parser.error(f"unrecognized arguments: {' '.join(stray)}")
    if not command:
        parser.error("the server's COMMAND is missing; write it after --")
    rules = [_rule(kind, text) for kind in _RULES for text in getattr(given, kind)]
    policy = Policy(rules, given.passed, given.only, given.without)
    try:
        from toolveil._proxy import pipes
    except ModuleNotFoundError as error:
        if error.name != "jsonschema_rs":
            raise
        raise UsageError("the proxy needs jsonschema-rs: install toolveil[jsonschema]") from None
    if given.list:
        from toolveil._proxy.lister import listed_tools
        from toolveil._proxy.report import report

        print(report(listed_tools(policy, command), policy))
        return 0
    with ExitStack() as stack:
        try:
            path = given.log and Path(given.log).expanduser()
            log = stack.enter_context(open(path, "ab", buffering=0)) if path else None
        except OSError as error:
            raise UsageError(f"--log {given.log}: {error.strerror}") from None
        return pipes.serve(policy, command, log)


def _parser() -> Parser:
    parser = Parser(
        prog="toolveil proxy",
        usage="%(prog)s [OPTION ...] -- COMMAND [ARG ...]",
        description="Stand between an MCP client and the stdio server that COMMAND starts.",
        epilog="TOOL:NAME is for one tool. Repeats of a limit for one NAME are alternatives. With "
        "any pin or limit, a tool that none touches is withheld.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    for kind, (form, text) in _RULES.items():
        add(f"--{kind}", action="append", default=[], metavar=form, help=text)
    for flag, name, text in (
        ("--pass", "passed", "serve the tools that match this glob, though nothing touches them"),
        ("--only", "only", "serve only this tool; can be repeated"),
        ("--without", "without", "never serve this tool"),
    ):
        add(flag, dest=name, action="append", default=[], metavar="TOOL", help=text)
    add("--log", metavar="FILE", help="append a line of JSON for each call")
    add("--list", action="store_true", help="print what the model would get, and exit")
    return parser


def _rule(kind: Kind, text: str) -> Rule:
    target, has_value, value = text.partition("=")
    tool, _, name = target.strip().rpartition(":")
    if not has_value or not name:
        raise UsageError(f"--{kind} {target}: the form is --{kind} {_RULES[kind][0]}")
    if kind == "secret":
        if not os.environ.get(value, "").strip():
            # The text is not quoted, since it may be the secret itself, given by mistake.
            named = value if re.fullmatch(r"[A-Z][A-Z0-9_]*", value) else "that it names"
            raise UsageError(
                f"--secret {target}: the environment variable {named} is unset or empty"
            )
        value = os.environ[value]
    elif kind == "under":
        value = os.path.normpath(os.path.expanduser(value))
        if not os.path.isabs(value):
            raise UsageError(f"--under {text}: the folder must be absolute, or begin with ~")
    elif kind == "match":
        try:
            re.compile(value)
        except re.error as error:
            raise UsageError(f"--match {text}: {error}") from None
    return Rule(kind, tool or None, name, value)
