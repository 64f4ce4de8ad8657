// The demo's act on entities: a definition is mended and added, and a refund is approved.

import { chooseDefinition, FAULTY, LOAN, REFUND, refundsOf, REPAIR } from "./support/entities.mjs";
import { connect, write } from "./support/spreadsheets.mjs";

/** Runs in the page. */
const showDiagram = () => document.querySelector("svg[role=img]").scrollIntoView({ block: "center" });

export async function usingEntities({ stage, main, approval, shoot }) {
  await main.click("Data");
  await shoot(main, "data-empty", "Drop a spreadsheet here");
  await chooseDefinition(stage, write(stage, "refunds.yaml", FAULTY));
  await shoot(main, "entities-defects", "2 problems");
  write(stage, "refunds.yaml", REFUND);
  await main.click("Try again");
  await main.shows("Refunds was added");

  await main.click("Add an AI app", "Set up Claude Desktop", "Read and write data", "Refunds");
  await main.click("Choose tools of Refunds");
  await shoot(main, "entities-tools", "Read one refund");
  await main.click("Done");
  const refunds = refundsOf(await connect(stage));
  await refunds.create("r-102", { customer: "Bo Lindqvist", amount_cents: 1_850, note: "Arrived chipped" });
  await refunds.create("r-103", { customer: "Chidi Okafor", amount_cents: 4_200 });
  await refunds.create("r-104", { customer: "Ana Ruiz", amount_cents: 12_500, note: "Ordered twice by mistake" });
  for (const id of ["r-103", "r-104"]) await refunds.step("submit", id, 1);

  const call = refunds.step("approve", "r-104", 2, { actor_role: "human" });
  await approval.control("Mark as approved");
  const [, person] = (await approval.text()).match(/from\s+not set\s+to\s+(.+?)\s+Amount/);
  const names = { [person]: "Sam Taylor" };
  await shoot(approval, "approval-record", "Will change", names);
  await approval.click("Details");
  await shoot(approval, "approval-record-details", "Keylend itself fills in");
  await approval.click("Mark as approved");
  await call;

  await main.click("Data", "Manage Refunds");
  await shoot(main, "entities", "The same in words");
  await main.click("Records");
  await shoot(main, "entities-records", "Ana Ruiz", names);
  await main.click("Open r-104");
  await shoot(main, "entities-record", "a person", names);
  await main.click("Back to records", "Rules");
  await shoot(main, "entities-rules", "a whole number");
  write(stage, "refunds.yaml", `${REFUND}\n`);
  await main.click("Settings", "Advanced");
  await shoot(main, "entities-settings", "The file has changed");

  await chooseDefinition(stage, write(stage, "repair.yaml", REPAIR), "Choose other files…");
  await main.click("Steps");
  await main.shows("Booked in");
  await main.evaluate(showDiagram);
  await shoot(main, "entities-large", "Booked in");
  await main.click("Data");
  await chooseDefinition(stage, write(stage, "loans.json", LOAN));
  await shoot(main, "entities-small", "Returned");
}
