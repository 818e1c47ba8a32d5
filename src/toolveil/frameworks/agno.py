from toolveil.frameworks.model import Entry, Framework
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    CALLS_FAIL,
    EMPTY,
    LEFT_TO_MODEL,
    LOST,
    POSITIONAL_ONLY,
    VARIADICS,
    Cache,
    Context,
    Evaluates,
    Limit,
    Reserved,
    Shows,
)

_FUNCTION = "agno.tools.function.Function"
_TOOLKIT = "agno.tools.toolkit.Toolkit"
_AGENT = "agno.agent.agent.Agent"
_TEAM = "agno.team.team.Team"
_RUN_CONTEXT = "agno.run.base.RunContext"
_MEDIA = {"images": "Image", "videos": "Video", "audios": "Audio", "files": "File"}
_INJECTS_STATE = f"{_FUNCTION}._session_state"
_FILLS_BY_TYPE = Releases(since=f"{_FUNCTION}._framework_params")


def _media(*classes: str) -> tuple[str, ...]:
    return tuple(
        f"{module}.{cls}" for cls in classes for module in ("agno.media.media", "agno.media")
    )


def _holder(public: str, fullname: str) -> tuple[Entry, ...]:
    return (
        Entry(public, fullname, takes_list=True),
        Entry(f"{public}.add_tool", f"{fullname}.add_tool"),
        Entry(
            f"{public}.set_tools", f"{fullname}.set_tools", takes_list=True, positional=("tools",)
        ),
    )


AGNO = Framework(
    "Agno",
    distribution="agno",
    entries=(
        Entry("agno.tools.tool", "agno.tools.decorator.tool"),
        Entry("agno.tools.Function", _FUNCTION),
        Entry(
            "agno.tools.Function.from_callable",
            f"{_FUNCTION}.from_callable",
            positional=("c", "name"),
        ),
        Entry("agno.tools.Toolkit", _TOOLKIT, takes_list=True),
        Entry(
            "agno.tools.Toolkit.register", f"{_TOOLKIT}.register", positional=("function", "name")
        ),
        *_holder("agno.agent.Agent", _AGENT),
        *_holder("agno.team.Team", _TEAM),
    ),
    function_keywords=("c", "function", "entrypoint", "tool", "tools", "async_tools"),
    hiding="read it from the RunContext",
    agent_types=(_AGENT,),
    injects_agent=True,
    contexts=(
        Context(
            (_RUN_CONTEXT,), CALLS_FAIL, in_union=True, name="run_context", releases=_FILLS_BY_TYPE
        ),
        Context(
            (_RUN_CONTEXT,),
            LEFT_TO_MODEL,
            only_by_name=True,
            before_major=3,
            name="run_context",
            releases=Releases(f"{_FUNCTION}._run_context", f"{_FUNCTION}.approval_type"),
        ),
    ),
    injected_types=(_AGENT, _TEAM),
    reserved=(
        Reserved("team", "hides it from the model and passes the Team or None", (_TEAM,)),
        Reserved(
            "run_context",
            "hides it from the model and passes the RunContext",
            (_RUN_CONTEXT,),
            releases=Releases(since=f"{_FUNCTION}._run_context"),
        ),
        Reserved(
            "fc",
            "passes the FunctionCall in place of its default",
            ("agno.tools.function.FunctionCall",),
            only_with_default=True,
            is_shown=True,
        ),
        *(
            Reserved(
                name, f"hides it from the model and passes the run's {name}", _media(cls), True
            )
            for name, cls in _MEDIA.items()
        ),
        *(
            Reserved(
                name,
                f"hides it from the model and passes the run's {name}",
                ("builtins.dict",),
                releases=Releases(since=_INJECTS_STATE),
            )
            for name in ("session_state", "dependencies")
        ),
    ),
    limits=(
        Limit("method", CALLS_FAIL, unless_in=_TOOLKIT),
        Limit("late self", LOST),
        *VARIADICS,
        POSITIONAL_ONLY,
        Limit(
            "class", "it is never filled", types=_media(*_MEDIA.values()), releases=_FILLS_BY_TYPE
        ),
        Limit("no schema", CALLS_FAIL, only_if="required"),
        Limit(
            "name",
            "it is shown to the model, and no longer filled",
            "session_state",
            ("builtins.dict",),
            remedy="take a run_context, and read its session_state",
            releases=Releases(until=_INJECTS_STATE),
        ),
    ),
    evaluates=(Evaluates(EMPTY, EMPTY, EMPTY, EMPTY),),
    schema_options=("parameters", "requires_user_input"),
    shows=(Shows(skips=False, typed_dicts=False, unsure_prefix="_agno_"),),
    exclude_option="user_input_fields",
    cache=Cache("cache_results"),
    omit_option="exclude_tools",
    reshaping_options=("include_tools",),
)
