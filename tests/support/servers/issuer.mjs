// A strict OAuth server, on an origin of its own, that guards one hosted stand-in.

import { createHash, randomUUID } from "node:crypto";
import { answer, Site } from "./site.mjs";

const METADATA = "/.well-known/oauth-protected-resource/mcp";

export class Issuer extends Site {
  /** Every token and client secret that it has ever given out. */
  issued = [];
  /** Those that are good now. A refresh token is good once. */
  accessTokens = new Set();
  refreshTokens = new Set();
  /** Laid over its metadata. */
  metadata = {};
  /** What the person does on the sign-in page. */
  consents = true;
  /** Gives clients no secret, and gives a refresh token only once, which then stays good. */
  isPlain = false;
  #clients = new Map();
  #codes = new Map();
  #resource;

  constructor() {
    super((request, response) => answer(response, ...this.#serve(request)));
  }

  guard({ site, url }) {
    this.#resource = url;
    site.intercept = ({ url: { pathname }, headers }, response) => {
      if (pathname === METADATA) return answer(response, 200, { resource: url, authorization_servers: [this.origin] });
      if (this.accessTokens.has(headers.authorization?.replace("Bearer ", ""))) return;
      return answer(response, 401, {}, { "www-authenticate": `Bearer resource_metadata="${site.origin}${METADATA}"` });
    };
  }

  get renewals() {
    return this.requests.filter(({ body }) => body.includes("grant_type=refresh_token"));
  }

  #serve({ url, headers, body }) {
    switch (url.pathname) {
      case "/.well-known/oauth-authorization-server":
        return [200, this.#describe()];
      case "/register":
        return [201, this.#register(JSON.parse(body))];
      case "/authorize":
        return this.#authorize(Object.fromEntries(url.searchParams));
      case "/token":
        return this.#exchange(Object.fromEntries(new URLSearchParams(body)), headers.authorization);
      default:
        return [404];
    }
  }

  #describe() {
    return {
      issuer: this.origin,
      authorization_endpoint: `${this.origin}/authorize`,
      token_endpoint: `${this.origin}/token`,
      registration_endpoint: `${this.origin}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      authorization_response_iss_parameter_supported: true,
      ...this.metadata,
    };
  }

  #register(wishes) {
    const client = {
      ...wishes,
      client_id: randomUUID(),
      client_secret: this.isPlain ? undefined : this.#issue("secret"),
    };
    this.#clients.set(client.client_id, client);
    return client;
  }

  #authorize(query) {
    const isKnown = this.#clients.get(query.client_id)?.redirect_uris.includes(query.redirect_uri);
    if (!isKnown || query.code_challenge_method !== "S256" || query.resource !== this.#resource) return [400];
    const code = randomUUID();
    this.#codes.set(code, query);
    const outcome = this.consents ? { code } : { error: "access_denied" };
    const back = new URLSearchParams({ ...outcome, state: query.state, iss: this.origin });
    return [302, {}, { location: `${query.redirect_uri}?${back}` }];
  }

  #exchange(form, basic) {
    const [id, secret] = basic ? atob(basic.slice("Basic ".length)).split(":") : [form.client_id, form.client_secret];
    if (!this.#clients.has(id) || this.#clients.get(id).client_secret !== secret)
      return [401, { error: "invalid_client" }];
    if (form.resource !== this.#resource) return [400, { error: "invalid_target" }];
    const isRenewal = form.grant_type === "refresh_token";
    const isGood = isRenewal ? this.refreshTokens.delete(form.refresh_token) : this.#redeem(form);
    if (!isGood) return [400, { error: "invalid_grant" }];
    const access_token = this.#issue("access");
    const refresh_token = isRenewal && this.isPlain ? undefined : this.#issue("refresh");
    this.accessTokens.add(access_token);
    this.refreshTokens.add(refresh_token ?? form.refresh_token);
    return [200, { token_type: "Bearer", access_token, refresh_token, expires_in: 3600 }];
  }

  #redeem({ code, code_verifier = "", redirect_uri }) {
    const asked = this.#codes.get(code);
    const challenge = createHash("sha256").update(code_verifier).digest("base64url");
    return this.#codes.delete(code) && asked.code_challenge === challenge && asked.redirect_uri === redirect_uri;
  }

  #issue(kind) {
    this.issued.push(`${kind}-${randomUUID()}`);
    return this.issued.at(-1);
  }
}
