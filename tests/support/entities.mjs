// Entity definitions in a scratch home, an AI app that uses them, and an independent look at what is stored.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Lender } from "./lender.mjs";
import { sql } from "./programs.mjs";

export const fixture = (name) => join(import.meta.dirname, `../fixtures/entities/${name}.yaml`);
export const [PERMIT, TANK, VAULT] = ["permit", "tank", "vault"].map(fixture);
export const textOf = (path) => readFileSync(path, "utf8");

export const SHALLOW = { street: "Mill Lane", depth_cm: 40 };
export const DEEP = { street: "Mill Lane", depth_cm: 300 };
export const GROUNDS = { grounds: "a burst main" };

/** The smallest definition, with operations of these names. */
export function tiny(entity, operations = ["poke"]) {
  const each = operations.map((name) => [name, { transitions: [{ from: "up", to: "up" }] }]);
  const lifecycle = { initial: "up", states: ["up"] };
  return JSON.stringify({ entity, schema: {}, lifecycle, operations: Object.fromEntries(each) });
}

export class Registry extends Lender {
  /** Served through a token, as the source "works", or else `alone` with --definition. */
  static async for(t, files = [PERMIT], { alone = false, options = [] } = {}) {
    return (await Registry.bare(t)).mount(files, { alone, options });
  }

  mount(files, { alone = false, options = [] } = {}) {
    this.separator = alone ? "." : "_";
    if (alone) {
      this.store = join(this.home, "records/entities.db");
      this.words = ["mcp", "--definition", ...files, "--store", join(this.home, "records"), ...options];
    } else {
      this.store = this.json(["source", "add", "entities", ...files, "--name", "works", ...options]).store;
      this.id = this.token("--preset write").id;
      this.words = ["mcp", "--client", this.id];
    }
    return this;
  }

  /** An AI app that works on `entity`. With `terms`, it has a token of its own. */
  async clerk(entity = "permit", { era, terms } = {}) {
    const words = terms ? ["mcp", "--client", this.token(terms).id] : this.words;
    return new Clerk(await this.connect(words, era), `${entity}${this.separator ?? "_"}`);
  }

  /** Oldest first. */
  commits() {
    const rows = existsSync(this.store) ? sql(this.store, "SELECT * FROM commits ORDER BY rowid") : [];
    return rows.map((row) => ({ ...row, ...JSON.parse(row.recording), decision: JSON.parse(row.decision) }));
  }

  /** "lodged 2" */
  standing(id) {
    const [{ instance }] = sql(this.store, `SELECT instance FROM subjects WHERE id = '${id}'`);
    const { lifecycle_state, revision } = JSON.parse(instance);
    return `${lifecycle_state} ${revision}`;
  }

  get asked() {
    return this.desk.prompts.length;
  }
}

class Clerk {
  #app;
  #prefix;

  constructor(app, prefix) {
    [this.#app, this.#prefix, this.wire, this.list] = [app, prefix, app.wire, app.list];
  }

  /** The structured result of the tool with this whole name, or the protocol's error. */
  async named(name, input) {
    const { error, structuredContent, content, isError } = await this.#app.call(name, input);
    if (error) return { error };
    assert.deepEqual(JSON.parse(content[0].text), structuredContent);
    assert.equal(Boolean(isError), structuredContent.refused === true);
    return structuredContent;
  }

  call(tool, input) {
    return this.named(this.#prefix + tool, input);
  }

  create(id, fields, recording, more) {
    return this.call("create", { id, fields, recording: { record_id: randomUUID(), ...recording }, ...more });
  }

  run(operation, id, revision, args, recording) {
    const input = { id, expected_revision: revision, arguments: args };
    return this.call(operation, { ...input, recording: { record_id: randomUUID(), ...recording } });
  }

  /** A permit at revision 2. */
  async lodged(id, fields) {
    await this.create(id, fields);
    assert.equal(outcome(await this.run("lodge", id, 1)), "lodged 2");
  }

  async names() {
    return (await this.list()).map(({ name }) => name);
  }

  /** For numbers that JavaScript would round. Both are text, and the result has lost its indentation. */
  async verbatim(tool, input) {
    const params = `{"name":"${this.#prefix}${tool}","arguments":${input}}`;
    this.wire.write(`{"jsonrpc":"2.0","id":"verbatim","method":"tools/call","params":${params}}\n`);
    return (await this.wire.next()).result.content[0].text.replace(/\n *|(?<=":) /g, "");
  }
}

/** "lodged 2", "kernel/validation" or "-32602 No such tool: …" */
export function outcome(answer) {
  if (answer.error) return `${answer.error.code} ${answer.error.message}`;
  if (!answer.refused) return `${(answer.instance ?? answer).lifecycle_state} ${(answer.instance ?? answer).revision}`;
  assert.deepEqual(Object.keys(answer).sort(), ["by", "detail", "kind", "refused"]);
  return `${answer.by}/${answer.kind}`;
}

/** Checks an answer's outcome, and returns the answer. */
export async function expect(answer, wanted, detail) {
  const found = await answer;
  assert.equal(outcome(found), wanted, `${outcome(found)}, not ${wanted}: ${found.detail}`);
  if (detail) assert.match(found.detail, detail);
  return found;
}

export const eventsOf = (commit) => commit.envelope.record.events;

/** The two ways of serving definitions, each with a name for a test's title. */
export const WAYS = [
  ["--definition", { alone: true }],
  ["a token", { alone: false }],
];
