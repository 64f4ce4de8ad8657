// The demo's act on spreadsheets: a workbook, checked as it is added.

import { chooseFile, workbook } from "./support/spreadsheets.mjs";

export async function usingSpreadsheets({ stage, main, shoot }) {
  await main.click("Data");
  await chooseFile(stage, workbook(stage));
  await shoot(main, "spreadsheet", "Earl Grey tea");
}
