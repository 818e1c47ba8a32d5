"""The proxy before two servers in TypeScript. `.ci/run` puts them on the PATH."""

import asyncio
import shlex
import subprocess

import pytest
from mcp import types

from support import pages
from support.mypy_runs import ROOT
from support.proxies import client_of, proxied, text_of

EVERYTHING = ["mcp-server-everything", "stdio"]
CALLS = {
    "echo": {"message": "größe"},
    "get-sum": {"a": 1, "b": 2.5},
    "get-tiny-image": {},
    "get-structured-content": {"location": "Chicago"},
    "get-annotated-message": {"messageType": "error", "includeImage": True},
    "get-resource-links": {"count": 2},
    "trigger-sampling-request": {"prompt": "Say hello"},
    "trigger-long-running-operation": {"duration": 0.2, "steps": 2},
}
either_era = pytest.mark.parametrize("mode", ["legacy", "auto"])


async def answers_of(command, mode):
    async def sample(context, params):
        content = types.TextContent(type="text", text="hello")
        return types.CreateMessageResult(role="assistant", content=content, model="scripted")

    async def note(*progress):
        answers.append(progress)

    answers = []
    async with client_of(command, mode=mode, sampling_callback=sample) as client:
        answers += [await client.list_tools(), await client.list_prompts()]
        answers += [resources := await client.list_resources()]
        answers += [await client.list_resource_templates()]
        answers += [await client.read_resource(resources.resources[0].uri)]
        for name, arguments in CALLS.items():
            result = await client.call_tool(name, arguments, progress_callback=note)
            assert not result.is_error, result
            answers.append(result)
    return answers


@either_era
def test_the_answers_are_the_same_with_and_without_the_proxy(mode):
    direct = asyncio.run(answers_of(EVERYTHING, mode))
    assert asyncio.run(answers_of(proxied(EVERYTHING), mode)) == direct
    limited = proxied(EVERYTHING, "--match", "message=.+", "--pass", "*")
    assert asyncio.run(answers_of(limited, mode))[1:] == direct[1:]


@either_era
def test_the_filesystem_server_is_kept_to_one_folder(mode, tmp_path):
    own = tmp_path / "own"
    own.mkdir()
    (own / "note").write_text("mine")
    (tmp_path / "other").write_text("theirs")
    (own / "link").symlink_to(tmp_path / "other")

    async def main():
        command = proxied(["mcp-server-filesystem", str(tmp_path)], "--under", f"path={own}")
        async with client_of(command, mode=mode) as client:
            assert (
                text_of(await client.call_tool("read_text_file", {"path": f"{own}/note"})) == "mine"
            )
            for path in (f"{tmp_path}/other", f"{own}/../other", f"{own}/link", "other"):
                assert "Must be" in text_of(
                    await client.call_tool("read_text_file", {"path": path})
                )
            moving = {"source": f"{tmp_path}/other", "destination": f"{own}/taken"}
            assert (await client.call_tool("move_file", moving)).is_error

    asyncio.run(main())
    assert not (own / "taken").exists()


def test_the_guide_has_the_real_output_of_list(tmp_path):
    blocks = [b for b in pages.blocks(ROOT / "docs/proxy.md") if b.heading == "See what it does"]
    words = shlex.split(blocks[0].text.replace("\\\n", ""))
    command = proxied(["mcp-server-filesystem", str(tmp_path)], *words[2 : words.index("--")])
    assert subprocess.run(command, capture_output=True, text=True).stdout == blocks[1].text
