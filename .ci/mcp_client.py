"""Drives `polya mcp` with the official Python client, in both eras of the protocol.

Usage: mcp_client.py POLYA. Needs `pip install mcp`.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import anyio
import jsonschema  # type: ignore[import-untyped]
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent, TextResourceContents

JUGS = """use "jugs"
problem film: jugs {
  Jug = [small, large]
  capacity = {small: 3 gallon, large: 5 gallon}
  target = 4 gallon
}"""
COUNT = "space count { state n: 0..4 = 0; operator up() { require n < 4; n += 1 }; goal n == 4 }"
# Endless, with steps that take long enough for memory to last.
SLOW = """space slow {
  state n: int = 0
  operator go(k: 1..2000) { require (n * n + k) % 1999 == 0; n += 1 }
  goal n == -1
}"""
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


async def call(client: Client, tool: str, status: str, **arguments: object) -> Any:
    """The tool's report, which must have this status and match the tool's schemas."""
    listed = next(each for each in (await client.list_tools()).tools if each.name == tool)
    jsonschema.validate(arguments, listed.input_schema)
    result = await client.call_tool(tool, arguments)
    report = result.structured_content
    # The client itself does not check the results that are errors.
    jsonschema.validate(report, listed.output_schema)
    assert report["status"] == status, report
    assert result.is_error == (status == "error"), result
    return report


async def reading(client: Client) -> None:
    resources = (await client.list_resources()).resources
    assert {"notation", "jugs"} <= {resource.name for resource in resources}
    for resource in resources:
        [contents] = (await client.read_resource(str(resource.uri))).contents
        assert isinstance(contents, TextResourceContents) and "operator" in contents.text
    [prompt] = (await client.list_prompts()).prompts
    [message] = (await client.get_prompt(prompt.name, {"problem": "Ferry a yak."})).messages
    assert isinstance(message.content, TextContent) and "Ferry a yak." in message.content.text


async def tools(client: Client) -> None:
    await call(client, "check", "ok", space=JUGS)
    solved = await call(client, "solve", "solved", space=JUGS)
    assert (solved["cost"], solved["optimal"]) == (6, True)
    await call(client, "validate", "ok", space=JUGS, plan=solved["plan"])
    await call(client, "validate", "failed", space=JUGS, plan=solved["plan"][1:])
    await call(client, "solve", "unsolvable", space=JUGS, set=["target = 6 gallon"])
    misspelt = await call(client, "check", "error", space=JUGS.replace("target", "targte"))
    assert any("target" in each["help"] for each in misspelt["diagnostics"])
    await call(client, "compare", "ok", space=COUNT, against=COUNT.replace("n < 4", "n <= 3"))
    other = COUNT.replace("n < 4", "n < 3")
    assert (await call(client, "compare", "failed", space=COUNT, against=other))["scenario"]
    levels = await call(client, "solve", "solved", path="bakery.space")
    assert any("steps" in step for step in levels["steps"])
    await call(client, "check", "ok", path="bakery.space")
    await call(client, "solve", "error", path="../crates/library/spaces/pancakes.space")
    assessed = await call(client, "assess", "ok", path="worlds/umbrella.space")
    assert "Change the sensors" in assessed["diagnosis"]["blindfolded"]
    checked = await call(client, "assess", "failed", space=JUGS, formulas=["EF goal", "AF goal"])
    assert [each["holds"] for each in checked["formulas"]] == [True, False]
    await call(client, "assess", "error", space=JUGS, commitments=["stubborn"])
    try:
        await client.call_tool("fly", {})
    except MCPError:
        return
    raise AssertionError("an unknown tool is an error of the protocol")


async def cancelling(client: Client) -> None:
    """The server has no time limit and takes calls in turn, so the last one shows the stop."""
    seen: list[float] = []
    with anyio.CancelScope() as scope:

        async def listen(progress: float, total: float | None, message: str | None) -> None:
            seen.append(progress)
            if len(seen) == 2:
                scope.cancel()

        await client.call_tool("solve", {"space": SLOW}, progress_callback=listen)
    assert scope.cancelled_caught and seen[0] < seen[1]
    await call(client, "solve", "limit", space=SLOW, time_limit=0.1)


async def main(polya: Path) -> None:
    for mode in ["auto", "legacy"]:
        with tempfile.TemporaryDirectory() as empty, anyio.fail_after(120):
            flags = ["--root", str(EXAMPLES), "--library", empty, "--time-limit", "none"]
            server = StdioServerParameters(command=str(polya), args=["mcp", *flags], cwd=empty)
            async with Client(server, mode=mode) as client:
                assert (client.protocol_version >= "2026-07-28") == (mode == "auto")
                for part in [reading, tools, cancelling]:
                    await part(client)
                print(f"MCP {client.protocol_version}: ok")
            assert not any(Path(empty).iterdir()), "the server writes no file"


if __name__ == "__main__":
    anyio.run(main, Path(sys.argv[1]).resolve())
