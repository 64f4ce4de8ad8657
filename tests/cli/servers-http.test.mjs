// What is particular to Streamable HTTP: sessions, streams and headers.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Host, looks, saying, until } from "../support/servers/host.mjs";
import { events } from "../support/servers/hosted.mjs";
import { answer } from "../support/servers/site.mjs";

const hosted = (t, script) => Host.serving(t, { isHosted: true, ...script });

describe("a server on HTTP", { concurrency: 4 }, () => {
  // The second is what servers built from the official examples say.
  for (const expiryStatus of [404, 400]) {
    test(`a session that expires with ${expiryStatus} is opened again, with its subscriptions`, async (t) => {
      const { server, app } = await hosted(t, { expiryStatus });
      await app.follow("note://one");
      for (const tool of ["add", "erase"]) {
        server.sessions.clear();
        assert.equal(await app.call(`notes_${tool}`), `did ${tool}`);
      }
      server.sessions.clear();
      assert.deepEqual(await app.uris(), ["note://one"]);
      assert.deepEqual([server.called, server.got("resources/subscribe").length], [["add", "erase"], 4]);
      await app.end();
      await until("the session to end", () => server.sessions.size === 0);
    });
  }

  test("calls that meet an expired session together are all served", async (t) => {
    const { server, app } = await hosted(t);
    await app.call("notes_read");
    server.sessions.clear();
    const answers = await Promise.all(["add", "add", "read", "read"].map((tool) => app.call(`notes_${tool}`)));
    assert.deepEqual([answers, server.called.length], [["did add", "did add", "did read", "did read"], 5]);
  });

  test("a stream that breaks is resumed, and its call is not sent again", async (t) => {
    const { server, app } = await hosted(t);
    server.on.add = ({ id, response }) => {
      server.site.intercept = ({ headers }, resumed) =>
        headers["last-event-id"] === "7" && events(resumed)(JSON.stringify({ id, result: saying("resumed") }));
      events(response)("", "id: 7\nretry: 1\n");
      response.end();
    };
    assert.deepEqual([await app.call("notes_add"), server.called], ["resumed", ["add"]]);
  });

  test("an event may span lines, and have fields that mean nothing to Keylend", async (t) => {
    const { server, app } = await hosted(t);
    for (const fields of ["", "heartbeat: 1\n", "id: 1\nid: 2\n", "retry: soon\n"]) {
      server.on.read = ({ id, response }) => {
        const json = JSON.stringify({ jsonrpc: "2.0", id, result: saying("whole") }, null, 1);
        events(response)(json.replaceAll("\n", "\ndata: "), fields);
      };
      assert.equal(await app.call("notes_read"), "whole", fields);
    }
  });

  for (const era of ["legacy", "modern"]) {
    test(`a change that a ${era} server may have made is never sent twice`, async (t) => {
      const { host, server, app } = await hosted(t, { era });
      const mishaps = [
        (response) => response.destroy(),
        (response) => answer(response, 502),
        (response) => answer(response, 202),
        (response) => events(response)("{}") && response.end(),
      ];
      for (const mishap of mishaps) {
        server.on.add = ({ response }) => void mishap(response);
        assert.match(await app.call("notes_add"), /^outcome_unknown:/);
      }
      server.on.add = ({ response }) => void answer(response, 429);
      assert.match(await app.call("notes_add"), /^server_unavailable:.*too many requests/);
      assert.equal(server.called.length, 5);
      assert.deepEqual(await host.outcomes("notes_add"), [...mishaps.map(() => "unknown"), "failed"]);
    });
  }

  test("marked arguments are mirrored in headers, and a badly marked tool is left out", async (t) => {
    const marked = (type, name) => ({ type, "x-mcp-header": name });
    const tool = (name, properties) => looks(name, { inputSchema: { type: "object", properties } });
    const deep = { type: "object", properties: { n: marked("integer", "N") } };
    const tools = [
      tool("read", { region: marked("string", "Region"), on: marked("boolean", "On"), deep }),
      tool("spaced", { a: marked("string", "A b") }),
      tool("twice", { a: marked("string", "A"), b: marked("string", "a") }),
    ];
    const { server, app } = await hosted(t, { era: "modern", tools });
    assert.deepEqual(await app.tools(), ["notes_read"]);
    await app.call("notes_read", { region: "eu", on: false, deep: { n: 7 } });
    await app.call("notes_read", { region: "é\r\nX: y", on: null });
    const mirrored = ({ headers }) => ["name", "param-region", "param-on", "param-n"].map((it) => headers[`mcp-${it}`]);
    assert.deepEqual(server.got("tools/call").map(mirrored), [
      ["read", "eu", "false", "7"],
      ["read", "=?base64?w6kNClg6IHk=?=", undefined, undefined],
    ]);
  });

  test("a stream of announcements is opened again when it ends", async (t) => {
    const { server, app } = await hosted(t);
    server.site.intercept = ({ method }, response) => {
      if (method !== "GET") return;
      server.site.intercept = () => {};
      return events(response)("", "retry: 1\n") && response.end();
    };
    await app.call("notes_read");
    await until("a second stream", () => server.audience("resources").length > 0);
    server.announce("resources");
    await app.hears("resources/list_changed");
  });
});
