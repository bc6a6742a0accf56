"""ironhide test --browser-factory with_browser_use:build --label browser

It needs the package `browser-use`, and MODEL, OPENAI_BASE_URL and OPENAI_API_KEY in the environment.
"""

import os
import shutil
from collections.abc import Awaitable, Callable
from typing import Any

from browser_use import Agent, Browser, ChatOpenAI  # type: ignore[import-not-found, unused-ignore]


def build(site: Any) -> Callable[[str], Awaitable[str]]:
    async def agent(task: str) -> str:
        browser = Browser(
            executable_path=shutil.which("chromium"),
            proxy=site.proxy,
            args=site.chromium_args,
            headless=True,
            # Chromium's sandbox does not start as root.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            # They would be downloaded, and could hide a part of the page.
            enable_default_extensions=False,
        )
        start = [{"navigate": {"url": site.url}}]
        model = ChatOpenAI(model=os.environ["MODEL"])
        try:
            history = await Agent(task, model, browser=browser, initial_actions=start).run()
        finally:
            await browser.kill()
        return str(history.final_result() or "")

    return agent
