"""An argument parser whose errors are one line."""

import argparse
from typing import NoReturn

from toolveil._errors import UsageError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")
