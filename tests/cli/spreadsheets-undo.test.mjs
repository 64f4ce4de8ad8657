import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, renameSync, watch } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { KEYLEND } from "../support/programs.mjs";
import { DELETE, INSERT, ledger, Office, refused, STAFF, succeeded, UPDATE } from "../support/spreadsheets/office.mjs";

const SEED = Number(process.env.KEYLEND_TEST_SEED ?? 1);
const ROUNDS = Number(process.env.KEYLEND_TEST_ROUNDS ?? 6);

async function changed(t, query, contents = STAFF) {
  const office = await Office.for(t, { "staff.csv": contents });
  const agent = await office.agent();
  await agent.answer(query);
  return [office, agent];
}

test("undo puts back the very bytes, hidden columns too, and only once", async (t) => {
  const odd = 'Id,Name,City,Wage\r\n1,"Ana",Porto, 7771.0\n\r\n2,"B\r\no",Oslo,7772\r\n3, Cy ,Porto,"7773"';
  const office = await Office.for(t, { "staff.csv": odd });
  office.correct("staff", "--hide", "Wage");
  const [agent, stages] = [await office.agent(), []];
  for (const query of [UPDATE, DELETE, INSERT, { delete: { from: "staff" } }]) {
    stages.unshift(office.read());
    await agent.answer(query);
  }
  const ids = await office.undoable();
  for (const [at, id] of ids.entries()) {
    succeeded(await office.undo(id));
    assert.equal(office.read(), stages[at]);
  }
  refused(await office.undo(ids.at(-1)), /already/);
  assert.deepEqual([office.read(), office.listing()], [odd, ["staff.csv"]]);
});

test("undo refills an emptied file with the line ends that it had", async (t) => {
  const [office] = await changed(t, { delete: { from: "staff" } }, STAFF.trimEnd());
  succeeded(await office.undo());
  assert.equal(office.read(), STAFF.trimEnd());
});

test("undo keeps what was done to other rows since", async (t) => {
  const edit = (text) => `${text.replace("\n", "\n0,Al,Rome,1\n").replace("Bo", "Bu")}9,Zoe,Rome,2\n`;
  for (const query of [INSERT, UPDATE, DELETE]) {
    const [office] = await changed(t, query);
    office.replace("staff.csv", edit(office.read()));
    succeeded(await office.undo());
    assert.deepEqual(office.read().split("\n").sort(), edit(STAFF).split("\n").sort());
  }
});

test("undo follows a file that was saved again with other line ends and quotes", async (t) => {
  const [office] = await changed(t, UPDATE);
  office.replace(
    "staff.csv",
    office
      .read()
      .replace(/[A-Z]\w+/g, '"$&"')
      .replaceAll("\n", "\r\n"),
  );
  succeeded(await office.undo());
  assert.equal(office.read().replaceAll('"', ""), STAFF.replaceAll("\n", "\r\n"));
});

test("undo tells a row from its twin", async (t) => {
  const twin = { insert: { into: "staff", rows: [{ Id: 1, Name: "Ana", City: "Porto", Wage: 7771 }] } };
  const [office, agent] = await changed(t, twin);
  succeeded(await office.undo());
  assert.equal(office.read(), STAFF);
  await agent.answer(twin);
  office.save("staff.csv", STAFF);
  refused(await office.undo(), /changed or deleted/);
  assert.equal(office.read(), STAFF);
});

test("undo says what is in its way, does nothing, and works once that is gone", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  await agent.call("db_apply_changes", { changes: [UPDATE, DELETE] });
  const [[id], after] = [await office.undoable(), office.read()];
  for (const [contents, message] of [
    [after.replace("Faro", "Rome"), /row 2 of “staff\.csv” has been changed or deleted/],
    [`${after}3,Cy,Porto,7773\n`, /exists again: 3,Cy/],
    [after.replace("Name,City", "City,Name"), /headings/],
    ["", /empty|can't be read|can be read/],
  ]) {
    office.save("staff.csv", contents);
    refused(await office.undo(id), message);
    assert.deepEqual([office.read(), office.listing()], [contents, ["staff.csv"]]);
  }
  office.save("staff.csv", after);
  office.rename("staff.csv", "people.csv");
  refused(await office.undo(id), /“staff\.csv”.*(moved|renamed|deleted)/);
  office.rename("people.csv", "staff.csv");
  renameSync(office.folder, `${office.folder}.away`);
  refused(await office.undo(id), /moved or deleted/);
  renameSync(`${office.folder}.away`, office.folder);
  chmodSync(office.path("staff.csv"), 0o444);
  refused(await office.undo(id), /read-only/);
  chmodSync(office.path("staff.csv"), 0o644);
  succeeded(await office.undo(id));
  assert.equal(office.read(), STAFF);
});

test("a later change to the same row has to be undone first", async (t) => {
  const [office, agent] = await changed(t, UPDATE);
  await agent.answer({ update: { ...UPDATE.update, set: { Name: "Anna" } } });
  const [later, earlier] = await office.undoable();
  refused(await office.undo(earlier), /changed or deleted/);
  for (const id of [later, earlier]) succeeded(await office.undo(id));
  assert.equal(office.read(), STAFF);
});

// Whenever Keylend is killed, the file is whole, and a change and its undo are both there or neither is.

const BEFORE = ledger(300);
const AFTER = BEFORE.replace(/^[1-9],.*\n/gm, "");
const PRUNE = { delete: { from: "sales", where: { Id: { lt: 10 } } } };

/** The writing itself takes a few milliseconds, so these count from when its draft appears. The first is none. */
function* delays() {
  for (let round = 0, state = SEED; round < ROUNDS; round++) {
    state = (state * 48271 + 11) % 2147483647;
    yield ((round * (state % 1000)) / 1000 / ROUNDS) * 12;
  }
}

/** `start` sets off a write, and returns its end and what kills it. */
async function killWhileWriting(office, delay, start) {
  const watcher = watch(office.folder);
  const [drafted, { ended, kill }] = [once(watcher, "change"), start()];
  await Promise.race([drafted, ended]);
  if (delay) await sleep(delay);
  await kill();
  watcher.close();
}

async function settle(office) {
  const [offered, contents] = [await office.undoable(), office.read("sales.csv")];
  assert.equal(contents, offered.length ? AFTER : BEFORE);
  const agent = await office.agent();
  assert.equal((await agent.rows("sales", { limit: 1 }))[0][0], offered.length ? 10 : 1);
  await agent.kill();
  if (offered.length) succeeded(await office.undo());
  assert.deepEqual([office.read("sales.csv"), await office.undoable()], [BEFORE, []]);
  return offered.length ? "undone" : "untouched";
}

/** One that no record names is cleared away by the next change, at the latest. */
async function assertNoDraft(office) {
  await (await office.agent()).answer(PRUNE);
  assert.deepEqual(office.listing(), ["sales.csv"]);
}

test("killed at any moment of a change", async (t) => {
  const [office, fates] = [await Office.for(t, { "sales.csv": BEFORE }), []];
  for (const delay of delays()) {
    const agent = await office.agent();
    await killWhileWriting(office, delay, () => ({ ended: agent.query(PRUNE).catch(() => {}), kill: agent.kill }));
    fates.push(await settle(office));
  }
  t.diagnostic(`seed ${SEED}: ${fates}`);
  await t.test("no draft is left", () => assertNoDraft(office));
});

test("killed at any moment of an undo", async (t) => {
  const [office, fates] = [await Office.for(t, { "sales.csv": BEFORE }), []];
  const agent = await office.agent();
  for (const delay of delays()) {
    await agent.answer(PRUNE);
    const [id] = await office.undoable();
    await killWhileWriting(office, delay, () => {
      const child = spawn(KEYLEND, ["undo", `${id}`, "--yes"], { env: office.env, stdio: "ignore" });
      const ended = once(child, "close");
      return { ended, kill: () => (child.kill("SIGKILL"), ended) };
    });
    fates.push(await settle(office));
  }
  t.diagnostic(`seed ${SEED}: ${fates}`);
  await t.test("no draft is left", () => assertNoDraft(office));
});

test("a row comes back in its file's code page, though the last accent had gone", async (t) => {
  const office = await Office.for(t, { "staff.csv": Buffer.from("Name;Ort\nMüller;Köln\nBo;Oslo\n", "latin1") });
  await (await office.agent()).answer({ delete: { from: "staff", where: { Ort: "Köln" } } });
  office.save("staff.csv", `${office.read()}Cy;Faro\n`);
  assert.equal((await office.undo()).status, 0);
  assert.equal(office.read("staff.csv", "latin1"), "Name;Ort\nMüller;Köln\nBo;Oslo\nCy;Faro\n");
});
