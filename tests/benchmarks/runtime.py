"""Times calls and definitions, and weighs tools in memory."""

import asyncio
import gc
import json
import multiprocessing
import resource
import statistics
import subprocess
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from contenders import ARGUMENTS, CONTENDERS, CUTOFF, VISIBLE, new_function
from jsonschema_rs import validator_for
from pydantic_core import SchemaValidator, core_schema

from toolveil import Tool, Toolset, provide, tool

ROUNDS = 41
_BATCH_SECONDS = 0.02
_FIRST_DECORATOR = """
started = time.perf_counter()
import toolveil
@toolveil.tool(exclude_params=["timestamp"])
def search(query: str, limit: int = 10, timestamp: str = "") -> str: ...
print(time.perf_counter() - started)
"""


def interleaved(batches):
    """Median microseconds for one operation. `batch(n)` does n of them and returns the seconds."""
    sizes = {}
    for name, batch in batches.items():
        batch(5)
        sizes[name] = max(3, round(_BATCH_SECONDS / (batch(20) / 20)))
    times = {name: [] for name in batches}
    for _ in range(ROUNDS):
        for name, batch in batches.items():
            times[name].append(batch(sizes[name]) / sizes[name] * 1e6)
    return {name: statistics.median(each) for name, each in times.items()}


def _repeating(statement, **names):
    """A statement, because a function around it would add the same time to floor and contender."""
    names |= {"ARGUMENTS": ARGUMENTS, "CUTOFF": CUTOFF}
    return timeit.Timer(statement, "import gc; gc.enable()", globals=names).timeit


def _floor_validator():
    def optional(schema):
        return core_schema.typed_dict_field(schema, required=False)

    fields = {
        "query": core_schema.typed_dict_field(core_schema.str_schema()),
        "channel": optional(core_schema.str_schema()),
        "limit": optional(core_schema.int_schema()),
        "threads": optional(core_schema.bool_schema()),
    }
    return SchemaValidator(core_schema.typed_dict_schema(fields, extra_behavior="forbid"))


def plain_calls():
    function = new_function(f"{VISIBLE}, timestamp: str = ''", {}, prefix="")
    validator, search = _floor_validator(), tool(function, exclude_params=["timestamp"])
    bound, mapping = search.bind(timestamp=CUTOFF), json.loads(ARGUMENTS)

    def provided(size):
        with provide(search, timestamp=CUTOFF):
            return _repeating("tool.invoke(ARGUMENTS)", tool=search)(size)

    return interleaved(
        {
            "floor": _repeating(
                "function(**validator.validate_json(ARGUMENTS), timestamp=CUTOFF)",
                function=function,
                validator=validator,
            ),
            "invoke, value bound": _repeating("tool.invoke(ARGUMENTS)", tool=bound),
            "invoke under provide": provided,
            "invoke on a mapping": _repeating("tool.invoke(sent)", tool=bound, sent=mapping),
            "bind": _repeating("tool.bind(timestamp=CUTOFF)", tool=search),
        }
    )


def schema_calls():
    function = new_function(f"{VISIBLE}, timestamp: str = ''", {}, prefix="")
    whole = tool(function).schema()["parameters"]
    search = Tool.from_schema(len, name="search", parameters=whole, exclude_params=["timestamp"])
    return interleaved(
        {
            "jsonschema-rs's validation and the call": _repeating(
                "sent = loads(ARGUMENTS); validate(sent); len(sent | {'timestamp': CUTOFF})",
                loads=json.loads,
                validate=validator_for(search.schema()["parameters"]).is_valid,
            ),
            "`invoke` on a tool from a schema": _repeating(
                "tool.invoke(ARGUMENTS)", tool=search.bind(timestamp=CUTOFF)
            ),
        }
    )


def adoptions():
    """Adopting a server's 120 tools, beside the MCP SDK reading their list."""
    from mcp import types

    from toolveil.adapters import mcp

    schema = tool(new_function(f"{VISIBLE}, timestamp: str = ''", {}, prefix="")).schema("mcp")
    text = json.dumps({"tools": [schema | {"name": f"tool_{n}"} for n in range(120)]})

    class Client:
        call_tool = None

        async def list_tools(self):
            return types.ListToolsResult.model_validate_json(text)

    names = {"run": asyncio.run, "adopt": mcp.adopt, "client": Client()}
    return interleaved(
        {
            "The SDK reads a list of 120 tools": _repeating("run(client.list_tools())", **names),
            "`mcp.adopt` of them": _repeating("run(adopt(client))", **names),
        }
    )


@dataclass
class _Request:
    timestamp: str


def _fifty_tools():
    """Returns a toolset, and the last of its tools."""
    tools = Toolset(_Request)
    for _ in range(50):
        function = new_function(f"{VISIBLE}, timestamp: str = ''", {}, prefix="")
        last = tools.tool(function, exclude_params=["timestamp"])
    return tools, last


def toolsets():
    tools, last = _fifty_tools()
    request = _Request(CUTOFF)
    run = tools.bind(request)
    names = {"tools": tools, "listed": [*tools], "request": request, "run": run, "name": last.name}
    calls = {
        "A bound tool's `invoke`": _repeating("tool.invoke(ARGUMENTS)", tool=run[last.name]),
        "A bound toolset's": _repeating("run.invoke(name, ARGUMENTS)", **names),
    }
    binds = {
        "Binding 50 tools one by one": _repeating(
            "[each.bind(timestamp=CUTOFF) for each in listed]", **names
        ),
        "Binding their toolset": _repeating("tools.bind(request)", **names),
    }
    return interleaved(calls), interleaved(binds)


@dataclass
class _Row:
    count: int
    timestamp: str


def limits_and_paths():
    """Yields tables in which the first row is the floor."""
    tools, last = _fifty_tools()
    request = _Request(CUTOFF)
    run, query = tools.bind(request), json.loads(ARGUMENTS)["query"]
    names = {"tools": tools, "run": run, "request": request, "allowed": [query, "other"]}
    yield interleaved(
        {
            "`bind` on a set of 50 tools": _repeating("tools.bind(request)", **names),
            "`limit` on it": _repeating("run.limit(query=allowed)", **names),
        }
    )
    bound, many = run[last.name], [*map(str, range(10_000)), query]
    calls = {"A call with no limit": bound, "With one": bound.limit(query=[query])}
    calls["With one of 10,000 values"] = bound.limit(query=many)
    yield interleaved({n: _repeating("tool.invoke(ARGUMENTS)", tool=t) for n, t in calls.items()})

    def total(rows: list[_Row]) -> int:
        return len(rows)

    hiding = tool(total, exclude_params=["rows.timestamp"]).bind(**{"rows.timestamp": CUTOFF})
    for size in (1, 1000):
        whole = json.dumps({"rows": [{"count": 1, "timestamp": CUTOFF}] * size})
        less = json.dumps({"rows": [{"count": 1}] * size})
        calls = {
            f"A call with {size} rows": (tool(total), whole),
            "With a hidden field in each": (hiding, less),
            "With a limited field in each": (tool(total).limit(count=range(9)), whole),
        }
        yield interleaved(
            {n: _repeating("tool.invoke(text)", tool=t, text=x) for n, (t, x) in calls.items()}
        )


def async_calls():
    def awaiting(call):
        async def batch(size):
            started = time.perf_counter()
            for _ in range(size):
                await call()
            return time.perf_counter() - started

        assert "payment errors" in str(runner.run(_awaited(call)))
        return lambda size: runner.run(batch(size))

    with asyncio.Runner() as runner:
        contenders = {name: make() for name, make in CONTENDERS.items()}
        return interleaved(
            {
                name: awaiting(each.caller(each.define(each.function())))
                for name, each in contenders.items()
            }
        )


async def _awaited(call):
    return await call()


def _defining(new, define):
    def batch(size):
        functions = [new() for _ in range(size)]
        started = time.perf_counter()
        for function in functions:
            define(function)
        return time.perf_counter() - started

    return batch


def definitions():
    contenders = {name: make() for name, make in CONTENDERS.items()}
    batches = {name: _defining(each.function, each.define) for name, each in contenders.items()}
    batches["toolveil, decorating only"] = _defining(
        contenders["toolveil"].function, lambda each: tool(exclude_params=["timestamp"])(each)
    )
    gc.freeze()  # or a full collection over six libraries' modules lands on whoever is running
    return interleaved(batches)


def constrained_definitions():
    visible = VISIBLE.replace("limit: int", "limit: PositiveInt")
    contenders = {name: CONTENDERS[name](visible) for name in ("toolveil", "Pydantic AI")}
    return interleaved({n: _defining(each.function, each.define) for n, each in contenders.items()})


def larger_arguments():
    """For each form, microseconds with 100 rows and with 1,000."""

    @tool
    def total(rows: list[dict[str, int]]) -> int:
        return len(rows)

    def invoking(rows, as_string):
        value = [{"id": number, "count": 1} for number in range(rows)]
        text = json.dumps({"rows": json.dumps(value) if as_string else value})
        return _repeating("tool.invoke(text)", tool=total, text=text)

    forms = {"a list of objects": False, "the same, sent as a JSON string": True}
    times = interleaved(
        {(form, rows): invoking(rows, forms[form]) for form in forms for rows in (100, 1000)}
    )
    return {form: (times[form, 100], times[form, 1000]) for form in forms}


def memory():
    """Megabytes for 1,000 tools with their schemas, each library in a new process."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        return dict(zip(CONTENDERS, pool.map(_weigh, CONTENDERS), strict=True))


def _weigh(name):
    """Resident size, since tracemalloc does not see pydantic-core's allocations."""

    def resident():
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    contender = CONTENDERS[name]()
    functions = [contender.function() for _ in range(1000)]
    contender.define(contender.function())
    before = resident()
    tools = [contender.define(function) for function in functions]
    return (resident() - before) / 1e6 * 1000 / len(tools)


def imports(pythons):
    """Median milliseconds for `import toolveil` and one decorator, under each named Python.

    Yields them for a new process, and for one that has the libraries which pydantic loads anyway.
    """
    for loaded in ("time", "time, copy, inspect, typing_extensions"):
        times = {name: [] for name in pythons}
        for _ in range(ROUNDS):
            for name, python in pythons.items():
                command = (python, "-I", "-c", f"import {loaded}{_FIRST_DECORATOR}")
                times[name].append(float(subprocess.check_output(command)) * 1000)
        yield {name: statistics.median(each) for name, each in times.items()}


def imported_packages():
    """The packages outside the standard library that `import toolveil` loads."""
    program = (
        "import sys; before = set(sys.modules); import toolveil; "
        "print(*{m.partition('.')[0] for m in sys.modules.keys() - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    return sorted({*loaded} - sys.stdlib_module_names - {"toolveil"})
