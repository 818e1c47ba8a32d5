"""Generates one-module tools, from a grammar of annotations, models, aliases and options."""

PREAMBLE = """\
import dataclasses
from dataclasses import InitVar, dataclass
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, Optional, TypeVar
from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, RootModel
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import NotRequired, TypedDict, Unpack
from toolveil import REQUIRED, Toolset, per_call, tool
T = TypeVar("T")
@dataclass
class Request:
    user_id: str
@dataclass
class Box(Generic[T]):
    item: T
NEEDED: Any = REQUIRED
THEIR_KEY = "userId"
def someone() -> str:
    return "ann"
def needed() -> Any:
    return REQUIRED
def known_as_theirs(description: str) -> Any:
    return Field(alias=THEIR_KEY, description=description)
Theirs = Annotated[T, Field(alias=THEIR_KEY)]
Skipped = SkipJsonSchema[str]
SHARED = ConfigDict(alias_generator=to_camel)
@dataclass
class Session:
    token: InitVar[str]
    @property
    def owner(self) -> str:
        return "ann"
    @property
    def _tenant(self) -> str:
        return "shop"
"""
NAMES = ("user_id", "userId", "owner", "tenant")
ALIASES = (
    'alias="user_id"',
    'alias="who"',
    "alias=THEIR_KEY",
    'serialization_alias="user_id"',
    'validation_alias="USER-ID"',
    'validation_alias=AliasChoices("who", "user_id")',
    'validation_alias=AliasPath("user_id", 0)',
)
WRAPPERS = ("{}", "{}", "list[{}]", "Optional[{}]", "dict[str, {}]", "tuple[int, {}]", "Box[{}]")
DEFAULTS = (
    *("", "", ' = ""', ' = "a" + "b"', ' = "a" if THEIR_KEY else "b"', " = someone()"),
    *(" = REQUIRED", " = NEEDED", " = needed()", " = per_call(someone)"),
    *(" = Field()", ' = Field("")', " = Field(default_factory=str)"),
)
MARKED = (
    "Theirs[str]",
    'Annotated[str, known_as_theirs("Who.")]',
    "SkipJsonSchema[str]",
    "Skipped",
    '"Annotated[str, SkipJsonSchema()]"',
    "str | SkipJsonSchema[None]",
    "list[SkipJsonSchema[str]]",
    'list[Annotated[str, Field(alias="user_id")]]',
)


def _field(rng, kind, inner):
    name, alias = rng.choice(NAMES), rng.choice(ALIASES)
    if inner and rng.random() < 0.7:
        return f"{rng.choice(['part', 'owner'])}: {rng.choice(WRAPPERS).format(inner)}"
    forms = [f"{name}: str"]
    if kind != "NamedTuple":
        forms += [f"{name}: Annotated[str, Field({alias})]", f"{name}: {rng.choice(MARKED)}"]
    if kind == "TypedDict":
        forms += [f"{name}: NotRequired[{t}]" for t in ("str", f"Annotated[str, Field({alias})]")]
    else:
        forms += [f'{name}: str = ""', f"{name}: str = {rng.choice(['REQUIRED', 'NEEDED'])}"]
    if kind == "BaseModel":
        forms += [f"{name}: str = Field({alias})", f'_{name}: str = ""']
    if kind in ("BaseModel", "dataclass"):
        forms.append(f'{name}: ClassVar[str] = ""')
    if kind == "dataclass":
        forms += [
            f"{name}: InitVar[str]",
            f'{name}: str = dataclasses.field(init=False, default="")',
        ]
    return rng.choice(forms)


def _class(rng, name, inner):
    kind = rng.choice(["BaseModel", "BaseModel", "dataclass", "TypedDict", "NamedTuple"])
    if inner and rng.random() < 0.1:
        return [f"class {name}(RootModel[list[{inner}]]): ..."]
    head = ["@dataclass", f"class {name}:"] if kind == "dataclass" else [f"class {name}({kind}):"]
    body = ["note: str", _field(rng, kind, inner)]
    if kind == "BaseModel" and rng.random() < 0.2:
        config = rng.choice(["SHARED", "ConfigDict(alias_generator=to_camel)"])
        body.append(f"model_config = {config}")
    lines = [*head, *(f"    {line}" for line in body)]
    if kind != "NamedTuple" and rng.random() < 0.2:  # the fields are a base class's
        lines = [line.replace(f"class {name}", f"class {name}Base") for line in lines]
        lines += [*head[:-1], f"class {name}({name}Base): ..."]
    return lines


def _options(rng, number, is_in_toolset):
    """Returns the lines before the tool, and the decorator's arguments."""
    name = rng.choice([*NAMES, "tenat"])
    constant = f"HIDE{number}"
    choices = [
        ([], ""),
        ([], ""),
        ([], f'exclude_params=["{name}"]'),
        ([], f'exclude_params=["given.{name}"]'),
        ([f'{constant} = ["{name}"]'], f"exclude_params={constant}"),
        ([f'{constant} = ("{name}",)'], f"exclude_params=[*{constant}]"),
        ([f'{constant} = "{name}"'], f"exclude_params={{{constant}}}"),
    ]
    if is_in_toolset:
        field = rng.choice(['"user_id"', '"user"', "None"])
        choices += [
            ([], f'fields={{"{name}": {field}}}'),
            ([f'{constant}: Any = {{"{name}": {field}}}'], f"fields={constant}"),
            ([], f'fields={{"given.{name}": None}}'),
        ]
    return rng.choice(choices)


def definition(rng, number):
    """Returns the lines that define one tool, with its own classes and constants."""
    lines, inner = [], None
    for depth in range(rng.choice([0, 1, 1, 2])):
        lines += _class(rng, f"Model{number}x{depth}", inner)
        inner = f"Model{number}x{depth}"
    parameters = [f"given: {rng.choice(WRAPPERS).format(inner)}"] if inner else ["query: str"]
    if rng.random() < 0.6:
        aliased = f"Annotated[str, Field({rng.choice(ALIASES)})]"
        annotation = rng.choice(["str", "str", aliased, rng.choice(MARKED)])
        parameters.append(f"{rng.choice(NAMES)}: {annotation}{rng.choice(DEFAULTS)}")
    if rng.random() < 0.15:
        lines += [f"class Keys{number}(TypedDict):", f"    {rng.choice(['userID', 'shard'])}: str"]
        parameters.append(f"**keys: {rng.choice(['Unpack[Keys{}]', 'Keys{}']).format(number)}")
    is_in_toolset = rng.random() < 0.6
    constants, options = _options(rng, number, is_in_toolset)
    decorator = f"tools{number}.tool" if is_in_toolset else "tool"
    return [
        *lines,
        *constants,
        f"tools{number} = Toolset({rng.choice(['Request', 'Request', 'Session'])})",
        f"@{decorator}({options})",
        f"def tool{number}({', '.join(parameters)}) -> None: ...",
    ]
