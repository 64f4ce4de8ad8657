// The tools, prompts and resources that the conformance suite asks for by name.

import { setTimeout as sleep } from "node:timers/promises";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const WAV = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAAB9AAACABAAZGF0YQIAAAAAAA==";

export class Refusal extends Error {
  constructor(code, message, data) {
    super(message);
    this.error = { code, message, data };
  }
}

const text = (text) => ({ type: "text", text });
const image = { type: "image", data: PNG, mimeType: "image/png" };
const embedded = (uri, text) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text } });
const says = (words) => ({ content: [text(words)] });
const messages = (...blocks) => ({ messages: blocks.map((content) => ({ role: "user", content })) });

const STRING = { type: "string" };
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const form = (message, ...schema) => ({
  method: "elicitation/create",
  params: { message, requestedSchema: object(...schema) },
});
const NAME = form("What is your name?", { name: STRING });
const SAMPLE = { method: "sampling/createMessage", params: { ...messages(text("Say hello")), maxTokens: 50 } };
const ROOTS = { method: "roots/list", params: {} };
const capabilityFor = ({ method }) => method.split("/")[0];

/** Asks until each question has an answer, and only a client that has said it can give one. */
function ask({ capabilities, inputResponses, requestState }, inputRequests, finish, state) {
  const missing = Object.values(inputRequests)
    .map(capabilityFor)
    .filter((name) => !capabilities[name]);
  if (missing.length > 0) {
    const requiredCapabilities = Object.fromEntries(missing.map((name) => [name, {}]));
    throw new Refusal(-32021, `The client lacks ${missing.join(" and ")}`, { requiredCapabilities });
  }
  if (requestState !== undefined && requestState !== state) throw new Refusal(-32602, "Not a state of this server's");
  const isAnswered = Object.keys(inputRequests).every((key) => inputResponses?.[key] instanceof Object);
  if (isAnswered && requestState === state) return finish(inputResponses);
  return { resultType: "input_required", inputRequests, requestState: state };
}

const asks = (requests, state) => (call) =>
  ask(call, requests, (answers) => says(`${state ? "state-ok" : "Answered"}: ${JSON.stringify(answers)}`), state);

const titled = (...titles) => titles.map((title, index) => ({ const: `value${index + 1}`, title }));
const OPTIONS = { type: "string", enum: ["option1", "option2", "option3"] };
const ENUMS = {
  untitledSingle: OPTIONS,
  titledSingle: { type: "string", oneOf: titled("First Option", "Second Option", "Third Option") },
  legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
  untitledMulti: { type: "array", items: OPTIONS },
  titledMulti: { type: "array", items: { anyOf: titled("First Choice", "Second Choice", "Third Choice") } },
};
const DEFAULTS = {
  name: { type: "string", default: "John Doe" },
  age: { type: "integer", default: 30 },
  score: { type: "number", default: 95.5 },
  status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
  verified: { type: "boolean", default: true },
};

/** A list changes by losing one of these. Keylend would withhold a new entry until its owner had accepted it. */
const spares = (offer) => Object.fromEntries([1, 2, 3, 4].map((number) => [`spare_${number}`, offer]));

function shorten(offers, list, { announce }) {
  delete offers[Object.keys(offers).find((name) => name.startsWith("spare_"))];
  announce(list);
  return says(`The ${list} have changed.`);
}

export const TOOLS = {
  test_simple_text: () => says("This is a simple text response for testing."),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: "audio", data: WAV, mimeType: "audio/wav" }] }),
  test_embedded_resource: () => ({ content: [embedded("test://embedded-resource", "An embedded resource.")] }),
  test_multiple_content_types: () => ({ content: [text("Mixed:"), image, embedded("test://mixed", "A resource.")] }),
  test_error_handling: () => ({ ...says("This tool intentionally returns an error for testing"), isError: true }),
  async test_tool_with_progress({ _meta: { progressToken }, notify }) {
    for (const progress of [0, 50, 100]) {
      if (progressToken !== undefined) notify("notifications/progress", { progressToken, progress, total: 100 });
      await sleep(50);
    }
    return says("Progress was reported.");
  },
  async test_tool_with_logging({ notify }) {
    for (const data of ["Tool execution started", "Tool processing data", "Tool execution completed"]) {
      notify("notifications/message", { level: "info", data });
      await sleep(50);
    }
    return says("Three lines were logged.");
  },
  test_logging_tool: (call) => TOOLS.test_tool_with_logging(call),
  test_sampling: asks({ sample: SAMPLE }),
  test_missing_capability: asks({ sample: SAMPLE }),
  test_elicitation: (call) => asks({ user: form(call.arguments.message, { username: STRING, email: STRING }) })(call),
  test_elicitation_sep1034_defaults: asks({ defaults: form("Check these", DEFAULTS, []) }),
  test_elicitation_sep1330_enums: asks({ enums: form("Choose", ENUMS, []) }),
  test_streaming_elicitation: asks({ user_name: NAME }),
  test_input_required_result_elicitation: (call) =>
    ask(call, { user_name: NAME }, ({ user_name }) => says(`Hello, ${user_name.content?.name}!`)),
  test_input_required_result_sampling: asks({ capital_question: SAMPLE }),
  test_input_required_result_list_roots: asks({ client_roots: ROOTS }),
  test_input_required_result_request_state: asks({ confirm: form("Confirm", { ok: { type: "boolean" } }) }, "kept"),
  test_input_required_result_multiple_inputs: asks({ user_name: NAME, greeting: SAMPLE, client_roots: ROOTS }, "all"),
  test_input_required_result_tampered_state: asks({ user_name: NAME }, "untouched"),
  test_input_required_result_multi_round(call) {
    const second = asks({ step2: form("What is your favorite color?", { color: STRING }) }, "round-2");
    if (call.requestState === "round-2") return second(call);
    return ask(call, { step1: NAME }, () => second({ capabilities: call.capabilities }), "round-1");
  },
  test_input_required_result_capabilities(call) {
    const possible = Object.entries({ user_name: NAME, greeting: SAMPLE, client_roots: ROOTS });
    return asks(Object.fromEntries(possible.filter(([, one]) => call.capabilities[capabilityFor(one)])))(call);
  },
  test_trigger_tool_change: (call) => shorten(TOOLS, "tools", call),
  test_trigger_prompt_change: (call) => shorten(PROMPTS, "prompts", call),
  ...spares(() => says("Spare.")),
  test_custom_headers: (call) => says(JSON.stringify(call.arguments)),
  json_schema_2020_12_tool: (call) => says(JSON.stringify(call.arguments)),
};

export const SCHEMAS = {
  test_sampling: object({ prompt: STRING }),
  test_elicitation: object({ message: STRING }),
  test_custom_headers: object({ region: { ...STRING, "x-mcp-header": "Region" } }),
  json_schema_2020_12_tool: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    $defs: { address: { $anchor: "addressDef", ...object({ street: STRING, city: STRING }, []) } },
    properties: {
      name: STRING,
      address: { $ref: "#/$defs/address" },
      contactMethod: { type: "string", enum: ["phone", "email"] },
      phone: STRING,
      email: STRING,
    },
    allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
    if: { properties: { contactMethod: { const: "phone" } }, required: ["contactMethod"] },
    then: { required: ["phone"] },
    else: { required: ["email"] },
    additionalProperties: false,
  },
};

export const PROMPTS = {
  ...spares(() => messages(text("Spare."))),
  test_simple_prompt: () => messages(text("This is a simple prompt for testing.")),
  test_prompt_with_arguments: ({ arguments: { arg1, arg2 } }) =>
    messages(text(`Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`)),
  test_prompt_with_embedded_resource: (call) =>
    messages(embedded(call.arguments.resourceUri, "Embedded resource content for testing."), text("Process it.")),
  test_prompt_with_image: () => messages(image, text("Please analyze the image above.")),
  test_input_required_result_prompt: (call) =>
    ask(call, { user_context: form("What context?", { context: STRING }) }, ({ user_context }) =>
      messages(text(`Context: ${user_context.content?.context}`)),
    ),
};

export const PROMPT_ARGUMENTS = {
  test_prompt_with_arguments: ["arg1", "arg2"],
  test_prompt_with_embedded_resource: ["resourceUri"],
};

export const RESOURCES = {
  "test://static-text": { mimeType: "text/plain", text: "This is the content of the static text resource." },
  "test://static-binary": { mimeType: "image/png", blob: PNG },
  "test://watched-resource": { mimeType: "text/plain", text: "Watched." },
};

export const TEMPLATE = "test://template/{id}/data";

export function fromTemplate(uri) {
  const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
  return id && { mimeType: "application/json", text: JSON.stringify({ id, data: `Data for ID: ${id}` }) };
}
