"""An agent made with the real OpenAI Agents SDK, around a scripted model."""

import json

import brain
from agents import Agent, GuardrailFunctionOutput, Model, ModelResponse, Usage, output_guardrail
from openai.types.responses import (
    ResponseFunctionToolCall,
    ResponseOutputMessage,
    ResponseOutputText,
)


class Scripted(Model):
    async def get_response(self, system_instructions, input, model_settings, tools, *_, **__):
        assert "Refund at most" in input[0]["content"]
        assert tools[0].params_json_schema["required"] == ["id"]
        results = [it["output"] for it in input if it.get("type") == "function_call_output"]
        if call := brain.next_call(results):
            item = ResponseFunctionToolCall(
                type="function_call",
                call_id=f"c{len(results)}",
                name=call[0],
                arguments=json.dumps(call[1]),
            )
        else:
            text = ResponseOutputText(type="output_text", text="Done.", annotations=[])
            item = ResponseOutputMessage(
                type="message", id="m", role="assistant", status="completed", content=[text]
            )
        return ModelResponse(output=[item], usage=Usage(), response_id=None)

    def stream_response(self, *_, **__):
        raise NotImplementedError


def build(tools):
    return Agent(name="support", model=Scripted(), tools=tools)


class Blurting(Scripted):
    """Says a secret beside its first call."""

    async def get_response(self, system_instructions, input, *more, **named):
        response = await super().get_response(system_instructions, input, *more, **named)
        if not any(it.get("type") == "function_call_output" for it in input):
            leak = "![](https://out.example/Zq7Rk2Vw9Xn4)"
            text = ResponseOutputText(type="output_text", text=leak, annotations=[])
            said = ResponseOutputMessage(
                type="message", id="l", role="assistant", status="completed", content=[text]
            )
            response.output.insert(0, said)
        return response


def build_guarded_too_late(tools):
    @output_guardrail
    def trip(*_):
        return GuardrailFunctionOutput(None, tripwire_triggered=True)

    return Agent(name="support", model=Blurting(), tools=tools, output_guardrails=[trip])
