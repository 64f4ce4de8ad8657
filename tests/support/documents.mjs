// A folder of documents in a scratch home, and an AI app that reads it.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Lender } from "./lender.mjs";

/** More files than are looked through for every call. */
export const CROWD = Object.fromEntries(Array.from({ length: 520 }, (_, at) => [`crowd/${at}.txt`, `Filler ${at}`]));

export class Library extends Lender {
  /** `files` maps paths to contents. They are added as the source "notes". */
  static async for(t, files) {
    const library = await Library.bare(t);
    library.added = library.shelve("notes", files);
    return library;
  }

  shelve(folder, files, ...options) {
    for (const [path, contents] of Object.entries(files)) this.save(join(folder, path), contents);
    return this.json(["source", "add", "documents", folder, ...options]);
  }

  path(name = "") {
    return join(this.home, "notes", name);
  }

  /** The paths of the indexes, with their logs. */
  indexes() {
    const folder = join(this.state, "cache/documents");
    return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  }

  async reader({ terms = "--preset docs", era } = {}) {
    const { id } = this.token(terms);
    return new Reader(await this.connect(["mcp", "--client", id], era), id);
  }
}

class Reader {
  #app;

  constructor(app, id) {
    [this.#app, this.wire, this.id] = [app, app.wire, id];
  }

  /** The answer to a call that must succeed. */
  async answer(tool, input) {
    const { error, isError, content } = await this.#app.call(tool, input);
    assert.ok(!error && !isError, error?.message ?? content[0].text);
    return JSON.parse(content[0].text);
  }

  /** The text of a call that must be refused. */
  async refusal(tool, input) {
    const { error, isError, content } = await this.#app.call(tool, input);
    assert.ok(error || isError, `${JSON.stringify(input)} gave ${content?.[0].text}`);
    return error ? `${error.code} ${error.message}` : content[0].text;
  }

  /** Passages, apart from the manual's. */
  async search(query, limit = 50) {
    return (await this.answer("docs_search", { query, limit })).results.filter(isOwn);
  }

  /** The slugs of those, each once. */
  async found(query) {
    return [...new Set((await this.search(query)).map(({ slug }) => slug))];
  }

  /** Slugs, apart from the manual's. */
  async slugs(filter) {
    return (await this.answer("docs_pages", { filter })).pages.filter(isOwn).map(({ slug }) => slug);
  }

  async text(slug) {
    return (await this.answer("docs_page", { slug })).text;
  }
}

const isOwn = ({ slug }) => !slug.startsWith("keylend/");
