// Adding definitions: faulty ones, several together, the sample, and lending them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drop } from "./support/dragging.mjs";
import { chooseDefinition, FAULTY, REFUND, refundsOf, REPAIR } from "./support/entities.mjs";
import { connect, write } from "./support/spreadsheets.mjs";
import { Stage } from "./support/stage.mjs";

const sources = (stage) => stage.json("source list").map(({ name }) => name);
const lineOf = (words) => FAULTY.split("\n").findIndex((line) => line.includes(words)) + 1;

test("a definition", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  const path = write(stage, "refunds.yaml", FAULTY);
  await main.click("Data");

  await t.test("has every defect shown with its place, and is tried again once mended", async () => {
    await chooseDefinition(stage, path);
    const shown = await main.shows("The definition has 2 problems", "dialog");
    assert.match(
      shown,
      new RegExp(`refunds.yaml\\s+Line ${lineOf("money")}\\s.*money.*\\s+schema.fields.amount_cents`, "s"),
    );
    assert.match(shown, new RegExp(`Line ${lineOf("to: paid }")}\\s.*paid.*\\s+operations.pay_out.transitions`, "s"));

    write(stage, "refunds.yaml", FAULTY.replace("money", "integer"));
    await main.click("Try again");
    await main.shows("The definition still has 1 problem", "dialog");
    assert.deepEqual(sources(stage), []);

    write(stage, "refunds.yaml", REFUND);
    await main.click("Try again");
    await main.dialogClosed();
    await main.shows("Refunds was added");
    assert.deepEqual(sources(stage), ["refunds"]);
  });

  await t.test("is lent with one tool switched off, and locked to", async () => {
    await main.click("Add an AI app", "Set up Claude Desktop", "Refunds", "Read and write data");
    await main.click("Lock to one set of data", "Choose tools of Refunds");
    await main.shows(/Refund: pay out[^]*From Approved to Paid out\. Asks you first\./, "dialog");
    await main.click("Use refund_pay_out", "Done");
    await main.shows("1 of 10 tools switched off");
    const claude = await connect(stage);
    const tools = await claude.tools();
    assert.ok(tools.includes("refund_approve") && !tools.includes("refund_pay_out"), tools.join());
    assert.ok(!tools.includes("db_list_databases"), tools.join());
    await refundsOf(claude).create("r-1", { customer: "Ana", amount_cents: 100 });
  });

  await t.test("is removed, and its records come back with it", async () => {
    await main.click("Data");
    await main.shows("Refund records. Shared with Claude Desktop.");
    await main.click("Manage Refunds", "Remove from Keylend");
    await main.shows("Its records are kept, and come back", "dialog");
    await main.click("Remove");
    await main.shows("Refunds was removed");
    assert.deepEqual(sources(stage), []);

    await chooseDefinition(stage, path);
    await main.shows("Refunds was added");
    await main.click("Records");
    await main.shows(/r-1\s+Draft/, "tbody");
  });

  await t.test("its records are erased only when the person says so twice", async () => {
    await main.click("Remove from Keylend", "Erase its records too…");
    await main.shows("gone for good", "dialog");
    await main.click("Remove and erase");
    await main.shows("Its records were erased.");
    assert.equal(stage.json("source erase-records refund --yes").erased, 0);
    await chooseDefinition(stage, path);
    await main.shows("Refunds was added");
  });

  await t.test("the sample is added with one click, and offered only once", async () => {
    await main.click("Data", "Try a sample");
    await main.shows("How each expense moves along");
    await main.click("Data");
    assert.doesNotMatch(await main.shows("Sample expense records. Not shared."), /Try a sample/);
  });
});

test("definitions that are dropped together become one source", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  await main.shows("Welcome to Keylend");
  await drop(stage, write(stage, "shop.yaml", REFUND), write(stage, "repair.YML", REPAIR));
  await main.shows("Refund and repair job records");
  assert.deepEqual(sources(stage), ["shop"]);
  await main.choose("Kind of record", "Repair job");
  await main.shows("How each repair job moves along");
});
