"""Module-level tools, in a module that another process can import."""

from dataclasses import dataclass

from toolveil import REQUIRED, Toolset, per_call, tool

HIDDEN = ["cutoff", "user"]


@tool(exclude_params=HIDDEN)
def decorated(query: str, cutoff=REQUIRED, user=0):
    return query, cutoff, user


def plain(query: str, cutoff=REQUIRED, user=0):
    return query, cutoff, user


called = tool(plain, exclude_params=HIDDEN)
anonymous = tool(lambda query, cutoff=None, user=0: (query, cutoff, user), exclude_params=HIDDEN)
rebound = tool(plain, exclude_params=HIDDEN).bind(user=5)


class Archive:
    def __init__(self, name):
        self.name = name

    @tool
    def search(self, query: str):
        return query, self.name

    @tool(exclude_params=["user"])
    @classmethod
    def count(cls, query: str, user=0):
        return query, cls.__name__, user


class Annex(Archive): ...


def with_options(query: str, agent=None, ctx=None, cutoff=REQUIRED):
    return query, ctx, cutoff


@dataclass
class Request:
    user: str
    rows: list = per_call(list)


tools = Toolset(Request)
tools.tool(called.bind(cutoff="t"))


@tools.tool
def in_set(query: str, user=REQUIRED, rows=REQUIRED):
    return query, user, rows


def only_ann(call):
    assert call.values.user == "ann"


guarded = Toolset(Request, around=[only_ann])
guarded.tool(plain, fields={"cutoff": "user"}, exclude_params=["user"])


def note_refusal(call, error):
    error.add_note(f"refused {call.name}")


listening = Toolset(Request, on_refusal=note_refusal)
listening.tool(plain, exclude_params=["cutoff", "user"], metadata={"title": "Plain"})
