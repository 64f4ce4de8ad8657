// A person approves an entity's step, and it is recorded in their name.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { chooseDefinition, REFUND, refundsOf } from "./support/entities.mjs";
import { APPROVAL } from "./support/page.mjs";
import { connect, write } from "./support/spreadsheets.mjs";
import { Stage } from "./support/stage.mjs";

/** What is on disk, read without Keylend. */
function commitsOf({ state }) {
  return sql(join(state, "entities.db"), "SELECT by_person, recording, decision FROM commits ORDER BY rowid").map(
    (row) => ({ byPerson: row.by_person === 1, ...JSON.parse(row.recording), ...JSON.parse(row.decision) }),
  );
}

test("a 12,500-cent refund", async (t) => {
  const stage = await Stage.for(t);
  const { main, approval, desktop } = await stage.launch();
  await main.click("Data");
  await chooseDefinition(stage, write(stage, "refunds.yaml", REFUND));
  await main.shows("Refunds was added");
  await main.click("Sharing", "Choose an AI app", "Set up Claude Desktop", "Refunds", "Read and write data");
  const refunds = refundsOf(await connect(stage));
  const claims = [
    { actor: "The manager", actor_role: "human" },
    { actor: "The manager", recorded_at: "1999-01-01" },
  ];
  let person;

  await t.test("is created and submitted with nobody asked", async () => {
    await refunds.create("r-104", { customer: "<b>Ana</b>\u202e", amount_cents: 12_500 });
    assert.equal((await refunds.step("submit", "r-104", 1)).instance.lifecycle_state, "submitted");
    assert.deepEqual(await desktop.windows(APPROVAL), []);
    const { actor, byPerson } = commitsOf(stage).at(-1);
    assert.deepEqual({ actor, byPerson }, { actor: "Claude Desktop", byPerson: false });
  });

  await t.test("is shown before and after, whoever the model claims to be, and declining leaves it", async () => {
    const call = refunds.step("approve", "r-104", 2, ...claims);
    const shown = await approval.shows("Let Claude Desktop mark the refund “r-104” in Refunds as approved?");
    assert.match(shown, /recorded in your name/);
    [, person] = shown.match(/from\s+not set\s+to\s+(.+?)\s+Amount/);
    assert.match(shown, /only a person approves more than 4,000 cents/);
    assert.doesNotMatch(shown, /The manager/);
    const card = (await approval.text("figure")).replace(/\s+/g, " ").trim();
    assert.equal(
      card,
      `Refund “r-104” Submitted → Approved Approved by Will change from not set to ${person} ` +
        "Amount cents 12500 Customer <b>Ana</b>‹U+202E›",
    );

    await approval.click("Details");
    const details = await approval.shows("refund_approve", "details");
    assert.doesNotMatch(details, /The manager|human|1999-01-01/);
    assert.match(details, /Keylend itself fills in who is acting/);
    await approval.click("Don't allow");
    assert.equal((await call).kind, "declined");
    assert.equal((await refunds.get("r-104")).lifecycle_state, "submitted");
    assert.equal(commitsOf(stage).length, 2);
    await approval.gone();
  });

  await t.test("is approved by a click, and stored in that person's name as a human's", async () => {
    const call = refunds.step("approve", "r-104", 2, ...claims);
    await approval.click("Mark as approved");
    assert.equal((await call).instance.lifecycle_state, "approved");
    const { actor, byPerson, command, events, recorded_at } = commitsOf(stage)[2];
    assert.ok(!["The manager", "Claude Desktop"].includes(person));
    assert.deepEqual({ actor, byPerson }, { actor: person, byPerson: true });
    assert.deepEqual(command.arguments, { actor: person, actor_role: "human" });
    assert.deepEqual(events[0].payload, { role: "human" });
    assert.doesNotMatch(recorded_at, /^1999/);
    await approval.gone();
  });

  await t.test("a step that stays in its state shows what it overwrites", async () => {
    await refunds.create("r-105", { customer: "Bo", amount_cents: 900, note: "Torn" });
    const call = refunds.step("annotate", "r-105", 1, { note: "Torn, and late" });
    await approval.shows(/Stays\s+Draft\s+Note\s+Will change\s+from\s*Torn\s+to\s+Torn, and late/, "figure");
    await approval.click("Run once");
    assert.equal((await call).instance.fields.note, "Torn, and late");
    await approval.gone();
  });

  await t.test("History and the record's own page tell who did what", async () => {
    await main.click("History");
    const history = await main.shows(
      "Claude Desktop ran “annotate” on the refund “r-105” in Refunds, with your approval.",
    );
    assert.match(history, /Claude Desktop marked the refund “r-104” in Refunds as approved, with your approval\./);
    assert.match(history, /You didn't let Claude Desktop mark the refund “r-104” in Refunds as approved\./);

    await main.click("Data", "Manage Refunds", "Records", "Open r-104");
    const page = (await main.shows("Its history")).replace(/\s+/g, " ");
    assert.ok(page.includes(`Approve Submitted → Approved By ${person} (a person), `), page);
    assert.ok(page.includes(`Event: RefundApproved Approved by Changed from not set to ${person}`), page);
    assert.match(page, /Submit Draft → Submitted By Claude Desktop \(an AI app\), .* Created Draft By Claude Desktop/);
  });
});
