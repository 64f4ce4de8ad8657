// Plays the whole journey in the real window, light and then dark, and saves a screenshot of every screen.
// Usage: npm run demo [-- FOLDER]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { usingAccount } from "./demo-account.mjs";
import { usingDatabases } from "./demo-databases.mjs";
import { usingDocuments } from "./demo-documents.mjs";
import { usingEntities } from "./demo-entities.mjs";
import { usingServers } from "./demo-servers.mjs";
import { usingSpreadsheets } from "./demo-spreadsheets.mjs";
import { stop } from "./support/desktop.mjs";
import { writeNotes } from "./support/notes.mjs";
import { Stage } from "./support/stage.mjs";
import { answerFileDialog, openClaudeDesktop } from "./support/steps.mjs";

const FOLDER = resolve(process.argv[2] ?? join(import.meta.dirname, "../../docs/screenshots"));
/** Inter stands in for the system font, which on a bare machine is whatever happens to be installed. */
const FONTS = `<fontconfig>
  <match>
    <test name="family" qual="all" compare="not_contains"><string>mono</string></test>
    <edit name="family" mode="prepend_first" binding="strong"><string>Inter</string></edit>
  </match>
  <match target="font">
    <edit name="rgba"><const>none</const></edit>
    <edit name="hintstyle"><const>hintnone</const></edit>
  </match>
</fontconfig>`;
/** The README shows these, so they keep the display's double resolution. */
const SHARP = ["choose-access", "approval", "access", "history"];
/** Long enough for a transition to end and a scroll bar to fade. */
const SETTLE_MS = 700;

/** Runs in the page, so that nothing is pictured as hovered. */
function ignorePointer(ignore) {
  document.documentElement.style.pointerEvents = ignore ? "none" : "";
}

/** Runs in the page. A picture that is published should name neither a real person nor a scratch folder. */
function disguise(names) {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const [real, shown] of Object.entries(names))
      texts.currentNode.data = texts.currentNode.data.replaceAll(real, shown);
  }
}

/** Runs in the page. A busy machine can be several frames behind. */
async function drawn() {
  for (let frame = 0; frame < 3; frame += 1) await new Promise(requestAnimationFrame);
}

async function connecting({ stage, main, shoot }) {
  await shoot(main, "welcome", "Welcome to Keylend");
  await main.click("History");
  await shoot(main, "empty-history", "Nothing has happened yet");
  await main.click("Connect an AI app", "Set up Claude Desktop", "Shop", "Custom");
  await shoot(main, "custom", "It can");
  await main.click("Read and write data");
  await main.evaluate(() => document.querySelector("h1").scrollIntoView({ block: "end" }));
  await shoot(main, "choose-access", "Lock to one database");

  const claudeDesktop = openClaudeDesktop(stage.desktop);
  await main.click("Continue");
  await shoot(main, "summary", "Quit Claude Desktop first");
  await stop(claudeDesktop);
  await main.shows(/Connect\s*$/, "main footer");
  writeFileSync(stage.config, '{\n  "mcpServers": {},\n}\n');
  await main.click("Connect");
  await shoot(main, "unreadable-settings", "Nothing was changed");
  writeFileSync(stage.config, "{}\n");
  await main.click("Connect");
  await shoot(main, "not-connected", "Not connected yet");
  await main.click("Test connection");
  await shoot(main, "test-connection", "The test passed");
}

async function asking({ stage, main, approval, shoot }) {
  const claude = await stage.startClaude();
  await claude.call("db_get_database", { id: "shop" });
  await claude.query("shop", { select: { from: "customers", limit: 20 } });
  await claude.query("shop", { select: { from: "products" } });
  await claude.query("shop", { select: { from: "orders", where: { status: "cancelled" } } });
  await main.click("History", "Claude Desktop");
  await shoot(main, "access", "Last used");
  await main.click("Practise");
  await approval.control("Delete once");
  await shoot(approval, "practice", "Practice request");
  await approval.click("Don't allow");
  await approval.gone();

  const wipe = claude.query("shop", { delete: { from: "order_items", where: { quantity: { gt: 0 } } } });
  await approval.shows("To go ahead");
  const late = claude.query("shop", DELETE_CANCELLED);
  await shoot(approval, "approval-typed-name", "2 requests waiting");
  await approval.click("Don't allow");
  assert.match((await wipe).text, /^declined:/);
  await approval.control("Delete once");
  await shoot(approval, "approval", "cancelled");
  await approval.click("Details");
  await shoot(approval, "approval-details", "db_run_query");

  console.log("  Leaving the request unanswered for 45 seconds…");
  const [, confirm] = (await late).text.match(/confirm "([^"]+)"/);
  await approval.click("Delete once");
  await shoot(approval, "approved-not-done", "Approved, not done yet");
  assert.equal((await claude.query("shop", DELETE_CANCELLED, { confirm })).isError, false);
  await main.click("History");
  await shoot(main, "history", "deleted");
}

async function managing({ stage, main, shoot }) {
  await main.click("Data", "Choose a SQLite file…");
  await answerFileDialog(stage.desktop, writeNotes(stage.home));
  await shoot(main, "data", "notes.db");

  await main.click("Add an AI app", "Set up another AI app");
  await main.type("Name", "My assistant");
  await main.click("Notes", "Continue", "Create access");
  await main.shows("This is shown only once");
  // A picture that is published should hold neither a token nor the place where this copy was built.
  await main.evaluate(() => {
    const settings = document.querySelector("pre");
    settings.textContent = settings.textContent
      .replace(/("command": ")[^"]+/, "$1/usr/bin/keylend")
      .replace(/("KEYLEND_TOKEN": ")[^"]+/, `$1${"•".repeat(32)}`);
  });
  await shoot(main, "token", "Copy settings");

  await main.click("Done", "Claude Desktop", "Edit");
  await shoot(main, "edit", "Edit Claude Desktop's access");
  await main.click("Cancel");
  writeFileSync(stage.config, "{}\n");
  await shoot(main, "repair", "Keylend is missing");
  await main.click("Repair");
  await main.shows(/^(?![^]*Keylend is missing)/);
  await main.click("Remove access");
  await shoot(main, "remove-access", "Remove Claude Desktop's access?");
  await main.click("Remove access");
  await main.shows("Claude Desktop no longer has access");
}

async function damaged({ stage, shoot }) {
  await stage.quit();
  for (const name of ["state.db-wal", "state.db-shm"]) rmSync(join(stage.state, name), { force: true });
  writeFileSync(join(stage.state, "state.db"), "Not a database. ".repeat(100));
  await stage.launch();
  await shoot(stage.main, "damaged-state", "Try again");
}

/** With a hairline, so that it stands out on a white page, and in 256 colours, which is a third of the size. */
function save(png, name, dark) {
  const path = join(FOLDER, `${name}${dark ? "-dark" : ""}.png`);
  const border = ["-alpha", "off", "-bordercolor", dark ? "#4c4e53" : "#c8cace", "-border", "2"];
  const size = ["-resize", SHARP.includes(name) ? "100%" : "50%"];
  execFileSync("convert", ["png:-", ...border, ...size, "+dither", "-colors", "256", "-strip", `png8:${path}`], {
    input: png,
  });
  console.log(`  ${path}`);
}

async function play(acts, dark) {
  const stage = new Stage({ GDK_SCALE: "2", GTK_THEME: dark ? "Adwaita:dark" : "Adwaita" });
  try {
    mkdirSync(join(stage.home, ".config/fontconfig"));
    writeFileSync(join(stage.home, ".config/fontconfig/fonts.conf"), FONTS);
    stage.desktop.env.PATH = `${join(stage.home, "bin")}:${process.env.PATH}`;
    await stage.desktop.start("1920x1600");
    await stage.desktop.xdotool("mousemove", 0, 0);
    const { main, approval } = await stage.launch();
    const shoot = async (page, name, words, names = {}) => {
      await page.shows(words);
      await page.evaluate(disguise, { [stage.home]: "~", ...names });
      await page.evaluate(ignorePointer, true);
      await page.evaluate(drawn);
      await sleep(SETTLE_MS);
      await page.evaluate(drawn);
      save(await page.screenshot(), name, dark);
      await page.evaluate(ignorePointer, false);
    };
    for (const act of acts) await act({ stage, main, approval, shoot });
  } finally {
    await stage.close();
  }
}

mkdirSync(FOLDER, { recursive: true });
for (const dark of [false, true]) {
  console.log(`Playing the journey in ${dark ? "dark" : "light"} mode.`);
  await play([usingServers], dark);
  await play([usingDatabases], dark);
  await play([usingSpreadsheets], dark);
  await play([usingEntities], dark);
  await play([usingDocuments], dark);
  await play([connecting, asking, managing, usingAccount, damaged], dark);
}
