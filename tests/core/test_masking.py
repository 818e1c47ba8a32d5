"""No spelling of a hidden value gets out in an error, and the rest of the text stays."""

import asyncio
import dataclasses
import html
import json
import re
import shlex
import traceback
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pydantic import BaseModel, SecretStr, TypeAdapter, ValidationError

from toolveil import REQUIRED, MissingValueError, Tool, ToolError, per_call, tool

KEY = "sk-live-0123456789"
ENCODINGS = {
    "as it is": str,
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON from PHP": lambda text: json.dumps(text)[1:-1].replace("/", r"\/"),
    "JSON from Go": lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("&", r"\u0026"),
    "repr": lambda text: repr(text)[1:-1],
    "ascii": lambda text: ascii(text)[1:-1],
    "bytes": lambda text: repr(text.encode())[2:-1],
    "URL": lambda text: quote(text, safe=""),
    "URL path": lambda text: quote(text, safe="/@"),
    "form": quote_plus,
    "HTML": html.escape,
    "shell": lambda text: shlex.quote(f" {text}")[2:-1],
    "SQL": lambda text: text.replace("'", "''"),
}
VALUES = st.text("abcXYZ0189-_ /@&%+'\"\\\n\u00e9\u4e2d\U0001f600", min_size=1, max_size=30).map(
    lambda middle: f"q{middle}w"
)
LAYERS = st.lists(st.sampled_from([*ENCODINGS]), min_size=1, max_size=2)


def remote(call, value):
    schema = {"properties": {"key": {}}}
    made = Tool.from_schema(call, name="remote", parameters=schema, exclude_params=["key"])
    return made.bind(key=value)


def failure(error, value=KEY):
    def fail(arguments):
        raise error

    with pytest.raises(BaseException) as caught:
        remote(fail, value).invoke({})
    return caught.value


@given(VALUES, LAYERS, st.booleans())
def test_a_value_is_masked_in_any_encoding(value, layers, is_secret):
    spelled = value
    for layer in layers:
        spelled = ENCODINGS[layer](spelled)
    error = failure(ToolError(f"No ({spelled}) here."), SecretStr(value) if is_secret else value)
    assert str(error) == "No (***) here."


@given(VALUES, st.sampled_from([*ENCODINGS]), st.integers(3, 20), st.integers(3, 20))
def test_a_value_that_is_cut_short_is_masked(value, encoding, first, last):
    assume(len(value) > first + last)
    head, tail = (ENCODINGS[encoding](part) for part in (value[:first], value[-last:]))
    assert str(failure(ToolError(f"No ({head}...{tail})."), value)) == "No (***...***)."


@given(VALUES, st.text("defghijklm .,:/%\\&", max_size=60))
def test_an_error_that_holds_no_value_is_the_same_object(value, text):
    error = OSError(text)
    assert failure(error, value) is error


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("acme", "key: not found in acme/docs", "key: not found in ***/docs"),
        ("main", "no domain on MAIN", "no domain on ***"),
        ("ann", "cannot find\\nann", "cannot find\\n***"),
        (42, "error 1420 for 42", "error 1420 for ***"),
        (True, "must be true or false", "must be true or false"),
        ({"teams": ["north"]}, "teams: north", "teams: ***"),
        (KEY, f"{KEY[:12]} is revoked", "*** is revoked"),
    ],
)
def test_the_rest_of_the_text_stays(value, text, expected):
    assert str(failure(ToolError(text), value)) == expected


class Keywords(Exception):
    def __init__(self, *, url, status):
        super().__init__(f"{status} for {url}")
        self.status = status


class Spelled(LookupError):
    def __str__(self):
        return KEY


def invalid():
    with pytest.raises(ValidationError) as caught:
        TypeAdapter(dict[str, int]).validate_python({"key": KEY})
    return caught.value


def noted():
    error = ValueError("wrong")
    error.add_note(KEY)
    return error


def caused():
    error = ValueError("wrong")
    error.__cause__ = KeyError(KEY)
    return error


@pytest.mark.parametrize(
    "error",
    [
        KeyError(KEY),
        FileNotFoundError(2, "No such file", f"/keys/{KEY}"),
        json.JSONDecodeError(f"Expecting {KEY}", "doc", 0),
        Keywords(url=f"/?key={KEY}", status=401),
        ExceptionGroup("several", [OSError("other"), KeyError(KEY)]),
        invalid(),
        noted(),
        caused(),
    ],
    ids=lambda error: type(error).__name__,
)
def test_a_masked_error_keeps_its_class_and_its_words(error):
    expected = str(error).replace(KEY, "***")
    masked = failure(error)
    assert (type(masked), str(masked)) == (type(error), expected)
    assert KEY not in f"{masked!r} {masked.__context__!r} {traceback.format_exception(masked)}"
    assert getattr(masked, "status", 401) == 401


def test_an_error_that_cannot_be_rebuilt_becomes_its_base():
    assert repr(failure(Spelled())) == "LookupError('***')"


@dataclasses.dataclass(frozen=True)
class Reply:
    text: str


class Settings(BaseModel):
    token: SecretStr


def test_a_secret_inside_a_value_is_sent_and_is_masked_in_any_result():
    received = []
    image = {"type": "image", "data": f"AAAA{KEY}"}

    def call(arguments):
        received.append(arguments)
        return [Reply(KEY), {KEY: (KEY.encode(),)}, image]

    result = remote(call, Settings(token=KEY)).invoke({})
    assert received == [{"key": {"token": KEY}}]
    assert result == [Reply("***"), {"***": (b"***",)}, image]


def test_an_ordinary_value_stays_in_a_result():
    assert remote(dict, KEY).invoke({}) == {"key": KEY}


def fail(token):
    raise ValueError(f"{token.get_secret_value()} of ann")


def plain(token=REQUIRED, user=REQUIRED):
    fail(token)


async def coroutine(token=REQUIRED, user=REQUIRED):
    fail(token)


def generator(token=REQUIRED, user=REQUIRED):
    yield fail(token)


async def async_generator(token=REQUIRED, user=REQUIRED):
    yield fail(token)


def by_default(token=SecretStr(KEY), user=REQUIRED):
    return coroutine(token)


@pytest.mark.parametrize("function", [plain, coroutine, generator, async_generator, by_default])
@pytest.mark.parametrize("token", [SecretStr(KEY), per_call(lambda: SecretStr(KEY))])
def test_only_a_secret_is_masked_in_a_functions_error(function, token):
    made = tool(function, exclude_params=["token", "user"]).bind(user="ann")
    made = made if function is by_default else made.bind(token=token)

    async def main():
        result = await made.ainvoke({})
        return [item async for item in result] if function is async_generator else list(result)

    with pytest.raises(ValueError, match=re.escape("*** of ann")):
        asyncio.run(main())


def test_the_log_of_a_failed_factory_has_no_secret(caplog):
    token = SecretStr(KEY)
    made = tool(plain, exclude_params=["token", "user"])
    with pytest.raises(MissingValueError) as caught:
        made.bind(token=token, user=per_call(lambda: fail(token))).invoke({})
    assert "*** of ann" in caplog.text
    assert KEY not in caplog.text + str(caught.value.__cause__)
