"""An agent made with the real Pydantic AI, around a scripted model."""

import os

import brain
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel


def think(messages, info):
    assert "Refund at most" in info.instructions
    schema = info.function_tools[0].parameters_json_schema
    assert schema["properties"]["id"]["description"] == "The ticket's id, such as T-1."
    parts = [part for message in messages for part in message.parts]
    call = brain.next_call([it.content for it in parts if it.part_kind == "tool-return"])
    return ModelResponse([ToolCallPart(*call) if call else TextPart("Done.")])


def build(tools):
    return Agent(FunctionModel(think), tools=tools)


def build_in_a_function(tools):
    """A second model runs out of tokens. Its text is the reply, unless it is only consulted."""
    cut = Agent(
        FunctionModel(lambda *_: ModelResponse([TextPart("It is")], finish_reason="length"))
    )

    async def agent(task):
        await build(tools).run("Go on.", instructions=task)
        text = (await cut.run(task)).output
        return text if os.environ.get("CUT_OFF") else "It is done."

    return agent
