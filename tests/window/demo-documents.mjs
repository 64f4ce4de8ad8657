// The demo's act on documents: a handbook is added, searched and lent.

import { chooseDocuments, writeHandbook } from "./support/documents.mjs";

export async function usingDocuments({ stage, main, shoot }) {
  await main.click("Data");
  await chooseDocuments(stage, writeHandbook(stage));
  await shoot(main, "documents", "4 pages");
  await main.click("Data", "Manage Handbook", "Search");
  await main.type("Words to find", "days");
  await shoot(main, "documents-search", "3 passages");
  await main.click("Annual leave");
  await shoot(main, "documents-page", "# Annual leave");
  await main.click("Data");
  await shoot(main, "data-documents", "Documents in your folder");
  await main.click("Add an AI app", "Set up Claude Desktop", "Docs only", "Handbook");
  await shoot(main, "choose-documents", "Lock to one set of data");
}
