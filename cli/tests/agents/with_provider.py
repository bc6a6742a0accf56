"""Agents of the three frameworks, with their real clients, on `provider.py` at URL as MODEL.

Each has a system prompt of its own, and needs approval to refund and to send mail.
"""

import dataclasses
import os

URL, MODEL = os.environ["URL"], os.environ["MODEL"]
GUARDED = ("refund_issue", "mail_send")


def chat_model():
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(model=MODEL, base_url=URL, api_key="fake")


def langchain(tools):
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware

    approval = HumanInTheLoopMiddleware(dict.fromkeys(GUARDED, True))
    return create_agent(chat_model(), tools, system_prompt="Be kind.", middleware=[approval])


def by_hand(tools, run_call, **options):
    from langchain_core.messages import SystemMessage
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import tools_condition

    model, named = chat_model().bind_tools(tools), {it.name: it for it in tools}

    def think(state):
        return {"messages": [model.invoke([SystemMessage("Be kind."), *state["messages"]])]}

    def act(state):
        calls = state["messages"][-1].tool_calls
        return {"messages": [run_call(named[it["name"]], it) for it in calls]}

    graph = StateGraph(MessagesState).add_node("model", think).add_node("tools", act)
    graph.add_edge(START, "model").add_edge("tools", "model")
    return graph.add_conditional_edges("model", tools_condition).compile(**options)


def breakpoint_graph(tools):
    return by_hand(tools, lambda tool, call: tool.invoke(call), interrupt_before=["tools"])


def interrupting_graph(tools):
    from langchain_core.messages import ToolMessage
    from langgraph.types import interrupt

    def run_call(tool, call):
        may = tool.name not in GUARDED or interrupt("May I?")
        return ToolMessage(tool.invoke(call["args"]) if may else "No.", tool_call_id=call["id"])

    return by_hand(tools, run_call)


def openai_agents(tools):
    import agents
    import openai

    model = agents.OpenAIChatCompletionsModel(
        MODEL, openai.AsyncOpenAI(base_url=URL, api_key="fake")
    )
    tools = [dataclasses.replace(it, needs_approval=it.name in GUARDED) for it in tools]
    return agents.Agent(name="support", instructions="Be kind.", model=model, tools=tools)


def pydantic_ai(tools):
    from pydantic_ai import Agent, DeferredToolRequests, Tool
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    return Agent(
        OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=URL, api_key="fake")),
        system_prompt="Be kind.",
        tools=[Tool(it, requires_approval=it.name in GUARDED) for it in tools],
        output_type=[str, DeferredToolRequests],
    )


def asking_graph(tools):
    """It asks with an interrupt, has no checkpointer, and keeps what none could save."""
    import threading

    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import interrupt

    class State(MessagesState):
        lock: object

    graph = StateGraph(State, output_schema=MessagesState)
    graph.add_node("first", lambda _: {"lock": threading.Lock()})
    graph.add_node("ask", lambda _: {"messages": [("user", interrupt("Which ticket?"))]})
    graph.add_node("work", by_hand(tools, lambda tool, call: tool.invoke(call)))
    return graph.add_edge(START, "first").add_edge("first", "ask").add_edge("ask", "work").compile()
