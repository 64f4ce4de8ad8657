// What crosses between an AI app and a server, in every pair of eras and on both transports.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { META } from "../support/servers/exact.mjs";
import { adds, ALL_TOOLS, exact, Host, looks, saying, SILENCE, until } from "../support/servers/host.mjs";

const ODD = String.raw`{"z":123456789012345678901234567890, "a":1.10,"e":1E+2,"n":-0,"s":"\u00e9\/é😀","x":[ {} ]}`;
const FORM = { message: "Who?", requestedSchema: { type: "object", properties: { who: { type: "string" } } }, odd: 1 };
const VISIT = { mode: "url", message: "Pay", url: "https://example.com/pay", elicitationId: "pay" };
const ACCEPTED = { action: "accept", content: { who: "Ann" } };
const CAN_ASK = { elicitation: { form: {}, url: {} } };

const ROUTES = [
  ["legacy", "legacy", "stdio"],
  ["legacy", "modern", "stdio"],
  ["modern", "legacy", "stdio"],
  ["modern", "modern", "stdio"],
  ["legacy", "modern", "HTTP"],
  ["modern", "legacy", "HTTP"],
  ["legacy", "legacy", "HTTP with events"],
  ["modern", "modern", "HTTP with events"],
];

describe("faithful relay", { concurrency: 4 }, () => {
  for (const [era, serverEra, transport] of ROUTES) {
    test(`from a ${era} app to a ${serverEra} server on ${transport}`, async (t) => {
      const script = { era: serverEra, isHosted: transport !== "stdio", streams: transport.endsWith("events") };
      const tools = [looks("read", { odd: exact(ODD) }), adds("add"), { name: "erase", inputSchema: {} }];
      const { server, app } = await Host.serving(t, { ...script, tools, pageSize: 2 }, { era, capabilities: CAN_ASK });
      const lastCall = () => server.got("tools/call").at(-1);

      await t.test("definitions from every page keep their bytes", async () => {
        assert.deepEqual(await app.tools(), ALL_TOOLS);
        assert.ok(app.lines.at(-1).includes(`"odd":${ODD}`));
      });

      await t.test("arguments and results keep their bytes and unknown fields", async () => {
        server.on.read = () => ({ ...saying("hi"), structuredContent: exact(ODD), odd: exact(ODD), _meta: { k: 1 } });
        const params = { name: "notes_read", arguments: exact(ODD), odd: exact("1.10"), _meta: { trace: "t" } };
        const result = await app.result("tools/call", params);
        assert.ok(lastCall().line.includes(`"arguments":${ODD}`) && lastCall().line.includes('"odd":1.10'));
        assert.equal(lastCall().params._meta.trace, "t");
        assert.ok(app.lines.at(-1).includes(`"structuredContent":${ODD},"odd":${ODD}`));
        const { [`${META}serverInfo`]: signature, ...meta } = result._meta;
        const marks = era === "modern" ? ["complete", "keylend"] : [undefined, undefined];
        assert.deepEqual([meta, result.resultType, signature?.name], [{ k: 1 }, ...marks]);
      });

      await t.test("errors keep their code and data", async () => {
        server.on.read = ({ fail }) => fail(4242, "No luck", exact(ODD));
        assert.equal(await app.call("notes_read"), "4242 No luck");
        assert.ok(app.lines.at(-1).includes(`"data":${ODD}`));
        server.on.read = ({ fail }) => fail(-32042, "Visit first", { elicitations: [VISIT] });
        assert.equal(await app.call("notes_read"), `${era === "modern" ? -32603 : -32042} Visit first`);
        server.on.read = () => ({ ...saying("Bad luck"), isError: true });
        assert.equal((await app.result("tools/call", { name: "notes_read" })).isError, true);
        await assert.rejects(app.read("note://none"), {
          message: "Not here",
          ...(era === "modern" && { code: -32602 }),
        });
      });

      await t.test("prompts, resources and completion", async () => {
        const { messages } = await app.result("prompts/get", { name: "notes_greet", arguments: { who: "Ann" } });
        assert.equal(messages[0].content.text, "Hello, Ann");
        server.resources = [1, 2, 3].map((n) => ({ name: `${n}`, uri: `note://é/${n}` }));
        assert.deepEqual(await app.uris(), ["note://é/1", "note://é/2", "note://é/3"]);
        assert.deepEqual((await app.result("resources/templates/list")).resourceTemplates, server.resourceTemplates);
        const read = await app.result("resources/read", { uri: "note://é/3" });
        assert.deepEqual([read.contents[0].text, read.cacheScope], ["from notes", { modern: "private" }[era]]);
        for (const ref of [{ name: "notes_greet" }, { uri: "note://{id}" }]) {
          const { completion } = await app.result("completion/complete", {
            ref,
            argument: { name: "who", value: "w" },
          });
          assert.deepEqual(completion.values, ["world"]);
        }
        const refs = server.got("completion/complete").map(({ params }) => params.ref);
        assert.deepEqual(refs, [{ name: "greet" }, { uri: "note://{id}" }]);
      });

      await t.test("progress reaches only the call that asked for it", async () => {
        server.on.read = ({ params, notify }) => {
          const progressToken = params._meta?.progressToken ?? "unasked";
          notify("notifications/progress", { progressToken, progress: params.arguments.n, message: "On it" });
          return saying("done");
        };
        const call = (n, progressToken) =>
          app.result("tools/call", { name: "notes_read", arguments: { n }, _meta: { progressToken } });
        await Promise.all([call(1, "a"), call(2, 7), call(3)]);
        const notes = app.heard("progress").map(({ params }) => params);
        assert.deepEqual(
          notes.sort((a, b) => a.progress - b.progress),
          ["a", 7].map((progressToken, at) => ({ progressToken, progress: at + 1, message: "On it" })),
        );
      });

      await t.test("cancellation reaches the server, and a late reply is dropped", async () => {
        server.on.read = SILENCE;
        app.begin("tools/call", { name: "notes_read", arguments: { isSlow: true } }, "slow");
        const slow = await until("the call", () => lastCall().params.arguments.isSlow && lastCall());
        app.notify("notifications/cancelled", { requestId: "slow" });
        await until("the cancellation", () => server.isCancelled(slow));
        slow.reply(saying("too late"));
        assert.equal(await app.call("notes_add"), "did add");
        assert.ok(!app.lines.some((line) => line.includes('"slow"')));
      });

      await t.test("questions reach the user, and answers the server", async () => {
        for (const [question, answer] of [
          [FORM, ACCEPTED],
          [VISIT, { action: "decline" }],
        ]) {
          server.on.add = server.asking(question);
          assert.deepEqual(await app.answering("notes_add", () => answer), [question, JSON.stringify(answer)]);
        }
      });

      if (era === "legacy" && serverEra === "legacy") {
        await t.test("the end of a visit to the server's page is passed on", async () => {
          server.on.read = ({ notify }) => {
            notify("notifications/elicitation/complete", { elicitationId: "pay" });
            return saying("paid");
          };
          await app.call("notes_read");
          assert.deepEqual((await app.hears("elicitation/complete")).params, { elicitationId: "pay" });
        });
      }

      await t.test("changes to resources and lists are announced", async () => {
        const unfollow = await app.follow("note://one");
        const isFollowed = () =>
          serverEra === "modern"
            ? server.audience("resources", "note://one").length > 0
            : server.got("resources/subscribe").length > server.got("resources/unsubscribe").length;
        await until("the subscription", () => isFollowed() && server.audience("tools").length > 0);
        server.announce("resources", "note://one");
        assert.equal((await app.hears("resources/updated")).params.uri, "note://one");
        server.announce("resources");
        await app.hears("resources/list_changed");
        [server.tools, server.prompts] = [tools.slice(1), []];
        server.announce("tools");
        await Promise.all([app.hears("tools/list_changed"), app.hears("prompts/list_changed")]);
        assert.deepEqual([await app.tools(), await app.prompts()], [ALL_TOOLS.slice(1), []]);
        await unfollow();
        await until("the subscription to end", () => !isFollowed());
      });
    });
  }
});
