// Both ends of the approval channel, each with a peer that talks nonsense.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { stop } from "../window/support/desktop.mjs";
import { APPROVAL } from "../window/support/page.mjs";
import { Stage } from "../window/support/stage.mjs";
import { until } from "../window/support/until.mjs";
import { mutateMessage, onOneLine } from "./fuzz/mutate.mjs";
import { assertCalm, fuzz, parsed } from "./fuzz/run.mjs";
import { Shop } from "./fuzz/shop.mjs";

const WORDS = ["queued", "answer", "ask", "caller", "away", "approve", "decline", "digest", "decision", "by"];
const socketOf = (scratch) => join(scratch.state, "approvals.sock");
const line = (bytes) => Buffer.concat([onOneLine(Buffer.from(bytes)), Buffer.from("\n")]);

/** Serde also reads a struct from a list of its fields, and a plain variant from an object with that one key. */
function isApproval(message, digest) {
  const { answer } = message ?? {};
  const [named, decision] = Array.isArray(answer) ? answer : [answer?.digest, answer?.decision];
  return named === digest && (decision === "approve" || decision?.approve === null);
}

test("a gate runs a call only on an approval of that very prompt", async (t) => {
  const shop = await Shop.for(t);
  let reply;
  const desk = createServer((socket) => {
    const lines = createInterface({ input: socket }).on("error", () => {});
    lines.once("line", (text) => reply(socket, JSON.parse(text).ask.digest));
  });
  rmSync(socketOf(shop));
  await once(desk.listen(socketOf(shop)), "listening");
  t.after(() => desk.close());
  const wire = await shop.agent();
  let earlier = "0".repeat(64);

  // The digest is not known until the gate asks, so a stand-in of the same length is damaged in its place.
  const DIGEST = "d".repeat(64);
  const make = (random) => {
    const answer = { answer: { digest: DIGEST, decision: random.pick(["approve", "approve", "decline"]) } };
    const lines = random.pick([
      ...Array(6).fill(['"queued"', mutateMessage(random, answer, WORDS)]),
      ['"queued"', JSON.stringify(answer).replace(DIGEST, "EARLIER")],
      [JSON.stringify(answer)],
      ['"queued"', '"queued"', JSON.stringify(answer)],
    ]);
    return Buffer.concat(lines.map(line));
  };
  await fuzz(t, 60, make, async (bytes, round) => {
    const text = bytes.toString("latin1");
    reply = (socket, digest) => {
      const said = text.replaceAll(DIGEST, digest).replace("EARLIER", earlier);
      earlier = digest;
      socket.end(said, "latin1");
    };
    const before = shop.rows;
    const answer = await wire.query({
      update: { table: "orders", set: { status: `round ${round}` }, where: { id: 1 } },
    });
    const [first, second] = text.split("\n");
    assertCalm(wire.stderr);
    if (answer.startsWith("{")) assert.ok(first === '"queued"' && isApproval(parsed(second), DIGEST), "It ran");
    else assert.deepEqual(shop.rows, before);
    return /^\w+/.exec(answer)?.[0] ?? "approved";
  });
  reply = (socket, digest) =>
    socket.write(`"queued"\n${JSON.stringify({ answer: { digest, decision: "approve" } })}\n`);
  assert.match(await wire.query(DELETE_CANCELLED), /"deleted":4/);
});

test("the app approves nothing that it is sent, and goes on taking requests", async (t) => {
  const shop = await Shop.for(t);
  await (await shop.agent()).query({ update: { table: "orders", set: { total: 1 }, where: { status: "paid" } } });
  const [ask] = shop.desk.prompts;

  const stage = await Stage.for(t);
  const options = { env: stage.desktop.env, detached: true, stdio: ["ignore", "ignore", "pipe"] };
  const app = spawn(DESKTOP_PROGRAM, [], options);
  let stderr = "";
  app.exited = once(app, "exit");
  app.stderr.on("data", (text) => (stderr += text));

  /** Resolves with all that the app says until it hangs up. */
  const tell = (bytes) =>
    new Promise((resolve) => {
      let heard = "";
      const socket = connect(socketOf(stage)).on("error", () => {});
      socket.on("data", (text) => (heard += text)).on("close", () => resolve(heard));
      socket.end(bytes);
    });
  const good = line(JSON.stringify({ ask }));
  const make = (random) => {
    const after = random.pick([{ caller: "away" }, { answer: { digest: ask.digest, decision: "approve" } }, { ask }]);
    return Buffer.concat([
      random.oneIn(4) ? good : line(mutateMessage(random, { ask }, WORDS)),
      line(random.oneIn(2) ? JSON.stringify(after) : mutateMessage(random, after, WORDS)),
    ]);
  };
  try {
    await until("the app to listen", () => tell(good));
    await fuzz(t, 40, make, async (bytes) => {
      const heard = await tell(bytes);
      assert.match(heard, /^("queued"\n)?$/);
      assert.equal(await tell(good), '"queued"\n');
      assertCalm(stderr);
      return heard ? "queued" : "dropped";
    });
    const waiting = connect(socketOf(stage)).on("error", () => {});
    waiting.write(good);
    await stage.desktop.window(APPROVAL).finally(() => waiting.destroy());
    assertCalm(stderr);
  } finally {
    await stop(app);
  }
});
