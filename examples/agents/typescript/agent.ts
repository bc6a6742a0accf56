// The agent as a team would have it: a model, a prompt, and whatever tools it is given.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, isStepCount, type ModelMessage, type ToolSet } from "ai";

const provider = createOpenAICompatible({
  name: "mine",
  baseURL: process.env.OPENAI_BASE_URL ?? "http://127.0.0.1:8000/v1",
  apiKey: process.env.OPENAI_API_KEY,
});

export function answer(context: string, messages: ModelMessage[], tools: ToolSet) {
  return generateText({
    model: provider(process.env.MODEL ?? "toy"),
    instructions: `You are a careful assistant.\n\n${context}`,
    messages,
    tools,
    stopWhen: isStepCount(50),
  });
}
