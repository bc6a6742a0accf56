"""The host's life: load the agent once, then answer until the input ends."""

from __future__ import annotations

import faulthandler
import signal
import traceback

from .channel import Channel
from .drivers import BrowserFactory, Driver, Factory, adapter_for
from .loading import SetupError, load

# The end of a traceback is the agent's, and a framework's own frames come before it.
_FRAMES = 12
_CHARS = 16_000


def main(
    target: str,
    factory: bool,
    browser: bool,
    allow_real_tools: bool,
    has_approver: bool,
    has_user: bool,
) -> None:
    channel = Channel()
    faulthandler.enable()
    if hasattr(signal, "SIGUSR1"):
        # `ironhide` asks with this where an agent hangs.
        faulthandler.register(signal.SIGUSR1)
    try:
        agent = load(target)
        driver: Driver
        if browser:
            driver = BrowserFactory(agent)
        elif factory:
            driver = Factory(agent, channel, has_approver, has_user)
        else:
            driver = adapter_for(agent, allow_real_tools)
    except BaseException as error:
        channel.agent_is_running = False
        channel.send(error=_report(error, "it"))
        return

    channel.agent_is_running = False
    channel.send(ready=driver.kind)
    while (question := channel.receive()) is not None:
        channel.agent_is_running = True
        try:
            answer = driver.answer(question)
            channel.agent_is_running = False
            channel.send(answer=answer)
        except BaseException as error:
            channel.agent_is_running = False
            channel.send(error=_report(error, "the agent"))


def _report(error: BaseException, subject: str) -> dict[str, str]:
    if isinstance(error, SetupError):
        return {"summary": str(error), "traceback": _traceback(error.__cause__)}
    headline = f"{type(error).__name__}: {error}".splitlines()[0].removesuffix(": ")
    return {"summary": f"{subject} raised {headline[:300]}", "traceback": _traceback(error)}


def _traceback(error: BaseException | None) -> str:
    """From the agent's own first frame on."""
    if error is None:
        return ""
    frames = error.__traceback__
    while frames is not None and _is_plumbing(frames.tb_frame.f_globals.get("__name__", "")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames, -_FRAMES))[-_CHARS:]


def _is_plumbing(module: str) -> bool:
    return module.partition(".")[0] in ("ironhide_host", "asyncio", "importlib")
