// Delegated tokens: making, checking and revoking them.

import { randomBytes, randomUUID } from "node:crypto";
import { allowOnly, Refusal, Violation } from "./refusal.mjs";
import { ADMIN_CAPS, isMasked, USER_CAPS } from "./registry.mjs";

const DAY_MS = 86_400_000;
const LIMIT = 5;
const IDLE_DAYS = 7;

const lastUse = (client) => Date.parse(client.lastSeenAt ?? client.createdAt);
const hasLapsed = (client) =>
  Date.parse(client.expiresAt) <= Date.now() || lastUse(client) + IDLE_DAYS * DAY_MS < Date.now();

export class Tokens {
  /** The rows that the API lists. Each also has its `token`, which is not enumerable and so is never sent. */
  clients = [];
  #account;
  #lastStamp = 0;

  constructor(account) {
    this.#account = account;
  }

  get live() {
    return this.clients.filter((client) => !client.revokedAt && !hasLapsed(client));
  }

  /** Never the same twice, so that the least recently used token is always a single one. */
  #stamp() {
    this.#lastStamp = Math.max(Date.now(), this.#lastStamp + 1);
    return new Date(this.#lastStamp).toISOString();
  }

  mint(terms) {
    this.#check(terms);
    const { clientName, caps, expiresInDays = 30, resource = null, teamUuid = null, label = null } = terms;
    if (this.live.length >= LIMIT) this.revoke(this.live.sort((a, b) => lastUse(a) - lastUse(b))[0].id, "limit");
    const createdAt = this.#stamp();
    const client = {
      id: randomUUID(),
      clientId: randomUUID(),
      clientName,
      label,
      caps: [...caps].sort(),
      resource,
      teamId: teamUuid,
      createdAt,
      expiresAt: new Date(Date.parse(createdAt) + expiresInDays * DAY_MS).toISOString(),
      lastSeenAt: null,
      revokedAt: null,
      revokedReason: null,
    };
    const token = `prorm_dt_${randomBytes(32).toString("base64url")}`;
    Object.defineProperties(client, { token: { value: token }, frozen: { value: false, writable: true } });
    this.clients.push(client);
    return { token, client };
  }

  #check(terms) {
    allowOnly(["clientName", "caps", "expiresInDays", "resource", "teamUuid", "label"], terms, "a new token");
    const { clientName, caps, expiresInDays = 30, resource, teamUuid, label = "" } = terms;
    if (typeof clientName !== "string" || !/^\P{Cc}{1,80}$/u.test(clientName)) throw new Violation("bad clientName");
    if (typeof label !== "string") throw new Violation("bad label");
    if (!Number.isInteger(expiresInDays) || expiresInDays < 1 || expiresInDays > 30) {
      throw new Violation("bad expiresInDays");
    }
    if (!Array.isArray(caps) || caps.length === 0) throw new Violation("bad caps");
    for (const cap of caps) {
      if (ADMIN_CAPS.includes(cap)) throw new Violation(cap, 400, "admin_not_delegable");
      if (!USER_CAPS.includes(cap)) throw new Violation(cap, 400, "unknown_capability");
      if (isMasked(cap)) throw new Violation(cap, 400, "not_delegable");
      if (!this.#account.caps.includes(cap)) throw new Refusal(403, "capability_missing", `You do not hold ${cap}`);
    }
    if (resource !== undefined) {
      allowOnly(["kind", "id"], resource, "resource");
      const shelf = { database: this.#account.databases, store: this.#account.stores }[resource.kind];
      if (!shelf) throw new Violation("bad resource kind");
      if (!shelf.some(({ id }) => id === resource.id)) throw new Refusal(404, "not_found", `No such ${resource.kind}`);
    }
    if (teamUuid !== undefined && !this.#account.teams.some(({ uuid }) => uuid === teamUuid)) {
      throw new Refusal(404, "not_found", "No such team");
    }
  }

  revoke(id, reason = "revoked") {
    const client = this.clients.find((one) => one.id === id);
    if (!client) throw new Refusal(404, "not_found", "No such token");
    client.revokedAt ??= this.#stamp();
    client.revokedReason ??= reason;
  }

  authenticate(token) {
    const client = this.clients.find((one) => one.token === token);
    if (!client) throw new Refusal(401, "token_invalid");
    if (client.revokedAt) throw new Refusal(401, "token_revoked");
    if (hasLapsed(client)) throw new Refusal(401, "token_expired");
    if (client.frozen) throw new Refusal(423, "session_frozen");
    client.lastSeenAt = this.#stamp();
    return client;
  }
}
