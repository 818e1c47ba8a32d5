"""What it costs to refuse three kinds of wrong input, beside pydantic listing its own errors."""

import json
import multiprocessing
import re
import resource
import signal
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError, create_model

from toolveil import ArgumentError, tool

_MEMORY_LIMIT, _TIME_LIMIT = 3 * 10**9, 20
Row = create_model("Row", **{f"field_{number}": (int, ...) for number in range(10)})


class Leaf(BaseModel):
    field: Literal["name"]


class AllOf(BaseModel):
    parts: "list[AllOf | AnyOf | Leaf]"


class AnyOf(BaseModel):
    parts: "list[AllOf | AnyOf | Leaf]"


def _rows(scale):
    return list[Row], [{}] * 50_000 * scale


def _long_key(scale):
    return dict[str, list[int]], {"k" * 100_000 * scale: [""] * 25_000 * scale}


def _deep_typo(scale):
    """The cost doubles with each level, so ten times the size is ten such trees."""
    tree = {"field": "nmae"}
    for _ in range(14):
        tree = {"parts": [tree]}
    return list[AllOf | AnyOf | Leaf], [tree] * scale


KINDS = {
    "Empty objects for a list of a ten-field model": _rows,
    "A long key over many wrong items": _long_key,
    "A typo 14 levels down a recursive union": _deep_typo,
}


def costs():
    """Yields each input's name and length, and what toolveil and pydantic spend on it."""
    spawn = multiprocessing.get_context("spawn")
    for name, kind in KINDS.items():
        for scale in (1, 10):
            spent = [None, None]
            for index, is_ours in enumerate((True, False)):
                with suppress(BrokenExecutor), ProcessPoolExecutor(1, spawn) as pool:
                    spent[index] = pool.submit(_refuse, kind, scale, is_ours).result()
            yield name, len(json.dumps({"value": kind(scale)[1]})), spent


def worded(cost):
    return (f"{cost[0]:.2f}", f"{cost[1]:,.0f}") if cost else ("stopped", "-")


def _refuse(kind, scale, is_ours):
    """Seconds, and megabytes of growth. None, or no answer, if it passes a limit."""
    annotation, value = kind(scale)
    text = json.dumps({"value": value})

    def function(value: annotation): ...

    made, model = tool(function), create_model("Arguments", value=(annotation, ...))
    with suppress(ArgumentError):
        made.invoke("{}")
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))
    signal.alarm(_TIME_LIMIT)  # pydantic-core may hang when it gets no memory
    before, started = _peak(), time.perf_counter()
    try:
        try:
            (made.invoke if is_ours else model.model_validate_json)(text)
        except ValidationError as error:
            error.errors(include_url=False, include_input=False)
    except ArgumentError:
        pass
    except BaseException:  # pydantic-core panics
        return None
    return time.perf_counter() - started, _peak() - before


def _peak():
    """Not `ru_maxrss`, which starts from the parent's."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000
