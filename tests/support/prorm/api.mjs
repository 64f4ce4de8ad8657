// The control plane's routes. Each returns `{ status?, body }` or throws a refusal.

import { allowOnly, Refusal, Violation } from "./refusal.mjs";

export const isDelegated = (token) => token?.startsWith("prorm_dt_") === true;

export function bearerOf({ authorization, path }) {
  if (authorization === undefined) return undefined;
  const token = /^Bearer ([\w.-]+)$/.exec(authorization)?.[1];
  if (!token) throw new Violation(`${path} was sent a malformed Authorization header`, 401, "unauthenticated");
  return token;
}

export function requireSession(prorm, request) {
  const token = bearerOf(request);
  if (isDelegated(token)) throw new Violation(`a delegated token was sent to ${request.path}`, 401, "unauthenticated");
  if (!prorm.sessions.includes(token)) throw new Refusal(401, "unauthenticated");
}

function requireManager(prorm, request) {
  requireSession(prorm, request);
  if (!prorm.account.caps.includes("mcp:clients")) throw new Refusal(403, "capability_missing", "needs mcp:clients");
}

function requireClient(prorm, request) {
  const token = bearerOf(request);
  if (!isDelegated(token)) throw new Violation(`${request.path} takes only a delegated token`, 401, "token_invalid");
  return prorm.tokens.authenticate(token);
}

const ROUTES = {
  "GET /me/capabilities"(prorm, request) {
    requireSession(prorm, request);
    return { body: { caps: prorm.account.caps } };
  },
  "POST /security/mcp/clients"(prorm, request) {
    requireManager(prorm, request);
    return { status: 201, body: prorm.tokens.mint(request.body) };
  },
  "GET /security/mcp/clients"(prorm, request) {
    requireManager(prorm, request);
    return { body: { clients: prorm.clients } };
  },
  "DELETE /security/mcp/clients/:id"(prorm, request) {
    requireManager(prorm, request);
    prorm.tokens.revoke(request.path.split("/").at(-1));
    return { status: 204 };
  },
  "GET /security/mcp/capabilities"(prorm, request) {
    const client = requireClient(prorm, request);
    const body = {
      tier: "user",
      caps: prorm.account.capsOf(client),
      dormant: [],
      session: { kind: "delegated", binding: "bearer", expiresAt: client.expiresAt },
      client: { id: client.clientId, name: client.clientName },
      resource: client.resource,
      tools: prorm.account.toolsOf(client).map((tool) => tool.name),
      capabilitiesVersion: 1,
    };
    return { body };
  },
  "POST /security/mcp/call"(prorm, request) {
    const client = requireClient(prorm, request);
    allowOnly(["tool", "arguments"], request.body, request.path);
    return { body: prorm.perform(client, request.body.tool, request.body.arguments) };
  },
};

export function answerAsApi(prorm, request) {
  const route = `${request.method} ${request.path.replace(/^(\/security\/mcp\/clients)\/[\w-]+$/, "$1/:id")}`;
  if (!ROUTES[route]) throw new Violation(`the API has no route ${route}`, 404, "not_found");
  return ROUTES[route](prorm, request);
}
