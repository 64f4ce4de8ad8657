// An entities source's own page: its diagram, rules, records and files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { chooseDefinition, FAULTY, lendRefunds, LOAN, REFUND, REPAIR } from "./support/entities.mjs";
import { write } from "./support/spreadsheets.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

/** Runs in the page. The words of each box, and those that overlap another, leave the picture or spill out. */
function diagram() {
  const svg = document.querySelector("svg[role=img]");
  if (!svg) return null;
  const words = (group) => [...group.querySelectorAll("text")].map((text) => text.textContent).join(" ");
  const boxOf = (group) => group.querySelector("rect").getBoundingClientRect();
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const holds = (a, b) => a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;
  const groups = [...svg.querySelectorAll("g")];
  const isMisplaced = (group) =>
    !holds(svg.getBoundingClientRect(), boxOf(group)) ||
    groups.some((other) => other !== group && meet(boxOf(group), boxOf(other))) ||
    [...group.querySelectorAll("text")].some((text) => text.getBoundingClientRect().width > boxOf(group).width);
  return {
    states: [...svg.querySelectorAll(".state")].map(words),
    steps: [...svg.querySelectorAll(".step")].map(words).sort(),
    arrows: [...svg.querySelectorAll(".arrow")].filter((arrow) => arrow.getTotalLength() > 0).length,
    misplaced: groups.filter(isMisplaced).map(words),
  };
}

const drawn = (main, words) =>
  until(`a diagram with "${words}"`, async () => {
    const found = await main.evaluate(diagram);
    return found?.states.includes(words) && found;
  });

const listed = (main, wanted) =>
  until(`the records ${wanted}`, async () => {
    const ids = await main.evaluate(() => [...document.querySelectorAll("tbody th")].map((id) => id.innerText.trim()));
    assert.deepEqual(ids, wanted);
    return true;
  });

test("the page of refunds", async (t) => {
  const stage = await Stage.for(t);
  const { refunds } = await lendRefunds(stage);
  const { main } = await stage.launch();
  const newestFirst = Array.from({ length: 60 }, (_, at) => `r-${60 - at}`);
  await main.click("Data", "Manage Refunds");

  await t.test("draws the lifecycle, with counts that follow the AI app, and says the same in words", async () => {
    await drawn(main, "Draft Start · 0 records");
    for (const id of newestFirst.toReversed())
      await refunds.create(id, { customer: `Buyer of ${id}.`, amount_cents: 5 });
    await refunds.step("submit", "r-7", 1);
    assert.deepEqual(await drawn(main, "Submitted 1 record"), {
      states: [
        "Draft Start · 59 records",
        "Submitted 1 record",
        "Approved 0 records",
        "Paid out Final · 0 records",
        "Turned down Final · 0 records",
      ],
      steps: ["Annotate asks you", "Approve asks you", "Pay out asks you", "Send back", "Submit", "Turn down asks you"],
      arrows: 6,
      misplaced: [],
    });
    await main.click("The same in words");
    await main.shows(/Step: send back\s+From Submitted to Draft\. Doesn't ask you\./);
  });

  await t.test("gives the fields and rules in words", async () => {
    await main.click("Rules");
    const rules = await main.shows(/Amount cents\s+a whole number\s+Required/);
    assert.match(rules, /Sets “approved by”\.\s+Rule: only a person approves more than 4,000 cents\./);
  });

  await t.test("lists records a page at a time, by state and by search, as they change", async () => {
    await main.click("Records");
    await listed(main, newestFirst.slice(0, 50));
    await main.click("Show more");
    await listed(main, newestFirst);
    await main.choose("State", "Submitted (1)");
    await listed(main, ["r-7"]);
    await refunds.step("submit", "r-30", 1);
    await listed(main, ["r-30", "r-7"]);
    await main.type("Search records", "buyer of r-3");
    await listed(main, ["r-30"]);
  });

  await t.test("follows one record, and comes back to the same list", async () => {
    await main.click("Open r-30");
    await main.shows(/Customer\s+Buyer of r-30\./);
    for (let revision = 2; revision <= 52; revision += 1)
      await refunds.step(revision % 2 ? "submit" : "send_back", "r-30", revision);
    await main.click("Show earlier");
    await main.shows("Created");
    await until("every step", async () => (await main.text()).match(/\(an AI app\)/g).length === 53);
    await main.click("Back to records");
    await main.holds("Search records", "buyer of r-3");
    await main.shows("No record matches.");
  });

  await t.test("has Keylend fill in another argument", async () => {
    await main.click("Settings", "Advanced");
    await main.choose("Fill in author", "Who is acting");
    await until("it to be saved", () => stage.json("source list")[0].filled.actor.includes("author"));
  });

  await t.test("says that the file has changed, and keeps the earlier rules until it loads", async () => {
    write(stage, "refunds.yaml", FAULTY);
    await main.touch();
    await main.shows("The file has changed");
    await main.click("Load again");
    await main.shows("The definition has 2 problems", "dialog");
    await refunds.create("r-61", { customer: "Cy", amount_cents: 5 });

    write(stage, "refunds.yaml", `${REFUND.replace("more than 4,000 cents", "a large refund")}version: 2\n`);
    await main.click("Try again");
    assert.doesNotMatch(await main.shows("Refunds was loaded again"), /The file has changed/);
    await main.click("Rules");
    await main.shows("only a person approves a large refund");
    await main.choose("Version", "Version 1 (retired)");
    await main.shows(/Version 1 is no longer in the files[^]*more than 4,000 cents/);
  });

  await t.test("takes other files, and draws twelve states with nothing overlapping", async () => {
    await main.click("Settings");
    const path = write(stage, "repair.yaml", REPAIR);
    await chooseDefinition(stage, path, "Choose other files…");
    await main.shows("Keylend fills in “author”, but no operation has that argument now.", "dialog");
    await main.click("Close", "Advanced");
    await main.choose("Fill in author", "Left to the AI app");
    await until("it to be saved", () => stage.json("source list")[0].filled.actor.length === 0);
    await chooseDefinition(stage, path, "Choose other files…");
    await main.shows("Repair job records");
    await main.click("Steps");
    const { states, steps, misplaced } = await drawn(main, "Booked in Start · 0 records");
    assert.equal(states.length, 12);
    assert.ok(steps.includes("Chase Remind") && steps.includes("Pass may ask you"), steps.join());
    assert.deepEqual(misplaced, []);
    assert.equal(stage.json("source list").length, 1);
  });

  await t.test("draws two states across the page", async () => {
    await main.click("Data");
    await chooseDefinition(stage, write(stage, "loan.json", LOAN));
    assert.deepEqual(await drawn(main, "Out Start · 0 records"), {
      states: ["Out Start · 0 records", "Returned Final · 0 records"],
      steps: ["Check in asks you", "Renew for another fortnight"],
      arrows: 2,
      misplaced: [],
    });
  });
});
