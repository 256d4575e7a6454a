"""`xel mcp`, through the official client."""

import asyncio
import json

from conftest import BINARY, DEMO, RESOURCE
from mcp.client.stdio import stdio_client

from mcp import ClientSession, StdioServerParameters


async def answers(home, *calls):
    server = StdioServerParameters(command=str(BINARY), args=["mcp", "--home", str(home)])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        assert sorted(tool.name for tool in (await session.list_tools()).tools) == [
            "annotate",
            "entity",
            "link",
            "search",
        ]
        results = [(await session.call_tool(*call)).model_dump(by_alias=True) for call in calls]
    texts = [(each["isError"], each["content"][0]["text"]) for each in results]
    assert all(len(text) < 1500 for _, text in texts)
    return [text if is_error else json.loads(text) for is_error, text in texts]


def test_each_tool_answers_briefly_and_a_fault_says_what_to_do():
    links, mentions, found, entity, missing = asyncio.run(
        answers(
            DEMO,
            ("link", {"names": ["Джон Клиз", "Xqzzvy"]}),
            ("annotate", {"text": "😀 Albert Einstein verließ Deutschland."}),
            ("search", {"query": "Tour Eiffel", "top": 2}),
            ("entity", {"id": f"{RESOURCE}Germany", "languages": ["ru"]}),
            ("entity", {"id": "nothing"}),
        )
    )
    assert [(each["status"], each.get("label")) for each in links] == [("linked", "John Cleese"), ("none", None)]
    assert [(each["start"], each["label"]) for each in mentions] == [(2, "Albert Einstein"), (26, "Germany")]
    assert (len(found), found[0]["label"]) == (2, "Eiffel Tower")
    assert (sorted(entity["names"]), entity["types"][0]) == (["en", "ru"], "country")
    assert "search or link" in missing


def test_an_ambiguous_name_comes_with_its_candidates(cities):
    ((lagos,),) = asyncio.run(answers(cities, ("link", {"names": ["Lagos"]})))
    assert sorted(each["uri"] for each in lagos["candidates"]) == ["lagos-ng", "lagos-pt"]
