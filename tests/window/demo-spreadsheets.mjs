// The demo's act on spreadsheets: a workbook, checked as it is added.

import { chooseFile, workbook } from "./support/spreadsheets.mjs";

export async function usingSpreadsheets({ stage, main, shoot }) {
  await main.click("Data");
  await chooseFile(stage, workbook(stage));
  await shoot(main, "spreadsheet", "Earl Grey tea");
  await main.click("Change the headings");
  await shoot(main, "spreadsheet-headings", "Which row has the headings?");
  await main.click("Cancel", "Done");
  await shoot(main, "spreadsheet-source", "Show file");
  await main.click("Edit name and description");
  await main.control("Cancel");
  await shoot(main, "database-details", "Description");
}
