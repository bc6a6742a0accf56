// npm install && node server.ts, and then: ironhide test --agent-url http://127.0.0.1:3000
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { createMCPClient } from "@ai-sdk/mcp";
import { answer } from "./agent.ts";

const server = createServer(async (request, response) => {
  const { system, messages, mcp_url: url } = (await json(request)) as any;
  const world = url && (await createMCPClient({ transport: { type: "http", url } }));
  const result = await answer(system, messages, (await world?.tools()) ?? {}).then(
    ({ steps, usage, finishReason }) => ({
      reply: steps.map((step) => step.text).join("\n"),
      usage: { inputTokens: usage.inputTokens, outputTokens: usage.outputTokens },
      agent_error: finishReason !== "stop" && `its answer ended in ${finishReason}`,
    }),
    (error) => ({ agent_error: String(error) }),
  );
  await world?.close();
  response.end(JSON.stringify(result));
});

server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
