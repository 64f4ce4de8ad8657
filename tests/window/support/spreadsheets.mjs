// A shop's files, and adding them through the system's dialogs.

import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { answerFileDialog } from "./steps.mjs";

/**
 * Stock.xlsx has three sheets. Locked.xlsx is the same, behind a password.
 * - Items: a title, then in row 3 Code, Item, Received (text such as 03/04/2026), Quantity and Cost. Its six
 *   quantities come to 110, which row 10 gives as a total.
 * - Suppliers: Supplier and Town.
 * - Wages, which is hidden: Name and Wage.
 */
export function workbook({ home }, name = "Stock.xlsx") {
  copyFileSync(join(import.meta.dirname, "../fixtures", name), join(home, name));
  return join(home, name);
}

export function write({ home }, name, content) {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export async function chooseFile({ main, desktop }, path) {
  await main.click("Choose spreadsheets…");
  await answerFileDialog(desktop, path, "Choose spreadsheets");
}

export async function chooseFolder({ main, desktop }, path) {
  await main.click("Choose a folder…");
  await answerFileDialog(desktop, path, "Choose a folder of spreadsheets");
}

/** From the page that chooses access. */
export async function connect(stage) {
  await stage.main.click("Continue");
  await stage.main.shows("Ready to connect");
  await stage.main.click("Connect");
  await stage.main.shows("Not connected yet", "main header");
  return stage.startClaude();
}

export async function rowsOf(claude, id, select) {
  const { text, isError } = await claude.query(id, { select });
  if (isError) throw new Error(text);
  return JSON.parse(text).rows;
}

export async function totalOf(claude, id, from, column) {
  return (await rowsOf(claude, id, { from, aggregates: [{ fn: "sum", column, as: "total" }] }))[0][0];
}
