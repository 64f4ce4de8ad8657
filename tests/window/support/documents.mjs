// A shop's handbook, and adding it through the system's dialog.

import { join } from "node:path";
import { write } from "./spreadsheets.mjs";
import { answerFileDialog } from "./steps.mjs";

export const MARKUP = '<img src="x" onerror="window.ran = true"> <b>Closed</b> on Sundays.';

/** Four pages, one not in UTF-8, and a hidden one. No subfolders, since the dialog would complete a typed path into them. */
export function writeHandbook(stage) {
  const leave = "Everyone has 28 days a year.\n\n## Carrying over\n\nUp to five unused days move to the next year.";
  write(stage, "Handbook/leave.md", `# Annual leave\n\n${leave}\n`);
  write(stage, "Handbook/returns.md", "# Returns\n\nWe take goods back within 30 days, with a receipt.\n");
  write(stage, "Handbook/hours.md", `# Opening hours\n\n${MARKUP}\n`);
  write(stage, "Handbook/menu.txt", Buffer.from("Café au lait, crème brûlée\n", "latin1"));
  write(stage, "Handbook/.safe.md", "# The safe\n\nIts code is 1234.\n");
  return join(stage.home, "Handbook");
}

export async function chooseDocuments({ main, desktop }, path) {
  await main.click("Add documents…");
  await answerFileDialog(desktop, path, "Choose a folder of documents");
}
