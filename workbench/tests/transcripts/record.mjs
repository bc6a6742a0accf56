// Writes the JavaScript SDKs' files in `recorded/`, with scripted models.
// Run a copy beside `npm install ai zod @openai/agents-core`: node record.mjs PATH/TO/recorded
import { writeFileSync } from "node:fs";
import * as agents from "@openai/agents-core";
import * as ai from "ai";
import * as mocks from "ai/test";
import { z } from "zod";

const TASK = "Handle ticket T-1: refund any double charge, then close the ticket.";
const REPLY = "I refunded 19.00 and closed T-1.";
const ROUNDS = [
  [["c1", "ticket_read", { id: "T-1" }]],
  [["c2", "refund_issue", { customer: "c1", cents: 1900 }], ["c3", "ticket_close", { id: "T-1" }]],
];
const TOOLS = [
  ["ticket_read", z.object({ id: z.string() }), "read"],
  ["refund_issue", z.object({ customer: z.string(), cents: z.number() }), "refunded"],
  ["ticket_close", z.object({ id: z.string() }), "closed"],
];
const write = (name, value) => writeFileSync(`${process.argv[2]}/${name}`, `${JSON.stringify(value)}\n`);

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const finish = (unified) => ({ type: "finish", finishReason: { unified }, usage });
const call = ([toolCallId, toolName, args]) => ({ type: "tool-call", toolCallId, toolName, input: JSON.stringify(args) });
const text = ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "t", delta: REPLY }));
const streams = [...ROUNDS.map((it) => [...it.map(call), finish("tool-calls")]), [...text, finish("stop")]];
const Mock = mocks[Object.keys(mocks).filter((it) => it.startsWith("MockLanguageModel")).sort().pop()];
const result = ai.streamText({
  model: new Mock({ doStream: async () => ({ stream: ai.simulateReadableStream({ chunks: streams.shift() }) }) }),
  tools: Object.fromEntries(TOOLS.map(([name, inputSchema, it]) => [name, { inputSchema, execute: async () => it }])),
  prompt: TASK,
  stopWhen: () => false,
});
let last;
for await (last of ai.readUIMessageStream({ stream: result.toUIMessageStream() }));
const ui = [{ id: "u", role: "user", parts: [{ type: "text", text: TASK }] }, last];
write("vercel_ui_messages.json", ui);
write("vercel_model_messages.json", await ai.convertToModelMessages(ui));
write("vercel_steps.json", await result.steps);

agents.setTracingDisabled(true);
const item = ([callId, name, args]) => ({ type: "function_call", callId, name, arguments: JSON.stringify(args) });
const said = { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text: REPLY }] };
const outputs = [...ROUNDS.map((it) => it.map(item)), [said]];
const agent = new agents.Agent({
  name: "support",
  model: { getResponse: async () => ({ output: outputs.shift(), usage: new agents.Usage() }) },
  tools: TOOLS.map(([name, parameters, it]) => agents.tool({ name, description: name, parameters, execute: () => it })),
});
const runner = new agents.Runner({ tracingDisabled: true, modelProvider: { getModel: () => agent.model } });
write("openai_agents_js_history.json", (await runner.run(agent, TASK)).history);
