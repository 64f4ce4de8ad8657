// A stand-in for Anthropic's Messages API on loopback. It calls one tool, and then repeats that tool's result.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

function turn({ messages = [] }, name, input) {
  const result = messages.flatMap(({ content }) => content).find(({ type }) => type === "tool_result");
  if (result) {
    const words = [result.content].flat().map((part) => part.text ?? part);
    return ["end_turn", { type: "text", text: "" }, { type: "text_delta", text: words.join("") }];
  }
  const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
  return ["tool_use", { type: "tool_use", id: "toolu_1", name, input: {} }, delta];
}

/** Gives the variables that point Claude Code at it. */
export async function standInModel(t, tool, input) {
  const server = createServer(async (request, response) => {
    const asked = JSON.parse((await text(request)) || "{}");
    const [stop_reason, content_block, delta] = turn(asked, tool, input);
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: crypto.randomUUID(),
      type: "message",
      role: "assistant",
      model: asked.model,
      content: [],
      usage,
    };
    const events = {
      message_start: { message },
      content_block_start: { index: 0, content_block },
      content_block_delta: { index: 0, delta },
      content_block_stop: { index: 0 },
      message_delta: { delta: { stop_reason }, usage },
      message_stop: {},
    };
    const event = ([type, fields]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
    response.writeHead(200, { "Content-Type": "text/event-stream" }).end(Object.entries(events).map(event).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`, ANTHROPIC_API_KEY: "stand-in" };
}
