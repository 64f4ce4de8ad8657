// What each window's page is unable to do.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";

function commandsOf(window) {
  const { permissions } = JSON.parse(
    readFileSync(`${import.meta.dirname}/../../src-tauri/capabilities/${window}.json`),
  );
  return permissions.filter((it) => it.startsWith("allow-")).map((it) => it.slice(6).replaceAll("-", "_"));
}

/** These run in the page. */
const invoke = (command, args) => window.__TAURI_INTERNALS__.invoke(command, args).then(() => "allowed", String);

function violations() {
  const blocked = new Set();
  return new Promise((resolve) => {
    addEventListener("securitypolicyviolation", (event) => {
      blocked.add(event.effectiveDirective.replace(/-elem$/, ""));
      if (blocked.size === 4) resolve({ blocked: [...blocked].sort(), ran: window.ran ?? false });
    });
    const add = (tag, properties) => document.head.append(Object.assign(document.createElement(tag), properties));
    add("script", { textContent: "window.ran = true" });
    add("style", { textContent: "button { display: none }" });
    add("img", { src: "data:image/gif;base64,R0lGODlhAQABAAAAACw=" });
    fetch("data:text/plain,hello").catch(() => {});
  });
}

test("confinement", async (t) => {
  const { main, approval, remove, remaining } = await notesOnStage(t);
  const call = remove(1);
  await approval.shows("note 1");

  await t.test("only a person approves: the main window can neither read nor answer a request", async () => {
    const answer = { id: 1, digest: "", decision: "approve", typedName: null };
    for (const command of ["answer", "watch_queue", "present", "pause_asker", "listed_rows"]) {
      assert.match(await main.evaluate(invoke, command, answer), /not allowed/, command);
    }
    assert.equal(await main.evaluate(invoke, "overview", {}), "allowed");
  });

  await t.test("an answer has to name the request that was shown", async () => {
    const answer = { id: 1, digest: "0".repeat(64), decision: "approve", typedName: null };
    assert.notEqual(await approval.evaluate(invoke, "answer", answer), "allowed");
  });

  await t.test("the approval window can grant nothing, and neither window can run a program", async () => {
    for (const command of ["connect", "create_token", "edit", "overview", "add_prorm", "create_hosted_token"]) {
      assert.match(await approval.evaluate(invoke, command, {}), /not allowed/, command);
    }
    for (const page of [main, approval]) {
      for (const command of ["plugin:shell|execute", "plugin:dialog|open", "plugin:webview|create_webview_window"]) {
        assert.match(await page.evaluate(invoke, command, {}), /not allowed/, command);
      }
    }
  });

  await t.test("each command belongs to one window alone", async () => {
    for (const [page, other] of [
      [main, "approval"],
      [approval, "main"],
    ]) {
      const commands = commandsOf(other);
      assert.ok(commands.includes(other === "main" ? "set_tool_kind" : "answer"));
      for (const command of commands) assert.match(await page.evaluate(invoke, command, {}), /not allowed/, command);
    }
  });

  await t.test("the content security policy stops added scripts, styles, images and requests", async () => {
    for (const page of [main, approval]) {
      const blocked = ["connect-src", "img-src", "script-src", "style-src"];
      assert.deepEqual(await page.evaluate(violations), { blocked, ran: false });
    }
  });

  await approval.click("Don't allow");
  assert.match((await call).text, /^declined:/);
  assert.deepEqual(remaining(), ALL_NOTES);
});
