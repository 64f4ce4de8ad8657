// A shop's refunds, and an AI app that works on them.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { write } from "./spreadsheets.mjs";
import { answerFileDialog } from "./steps.mjs";

export const REFUND = readFileSync(join(import.meta.dirname, "../fixtures/refund.yaml"), "utf8");
export const REPAIR = readFileSync(join(import.meta.dirname, "../fixtures/repair.yaml"), "utf8");
export const LOAN = JSON.stringify({
  entity: "loan",
  schema: { fields: { item: { type: "string" } } },
  lifecycle: { initial: "out", states: ["out", "returned"] },
  operations: {
    renew_for_another_fortnight: { transitions: [{ from: "out", to: "out" }] },
    check_in: { transitions: [{ from: "out", to: "returned" }] },
  },
});
export const FAULTY = REFUND.replace("type: integer", "type: money").replace("to: paid_out", "to: paid");

export async function chooseDefinition({ main, desktop }, path, button = "Add a definition…") {
  await main.click(button);
  await answerFileDialog(desktop, path, "Choose definition files");
}

/** Each call gives its answer, parsed. */
export function refundsOf(claude) {
  const call = async (tool, input) => JSON.parse((await claude.call(`refund_${tool}`, input)).text);
  return {
    get: (id) => call("get", { id }),
    async create(id, fields) {
      const answer = await call("create", { id, fields, recording: { record_id: randomUUID() } });
      assert.equal(answer.instance?.revision, 1, JSON.stringify(answer));
    },
    step: (operation, id, revision, given = {}, recording = {}) =>
      call(operation, {
        id,
        expected_revision: revision,
        arguments: given,
        recording: { record_id: randomUUID(), ...recording },
      }),
  };
}

/** Claude, already allowed to read and write refunds. */
export async function lendRefunds(stage) {
  const path = write(stage, "refunds.yaml", REFUND);
  stage.json(["source", "add", "entities", path]);
  stage.json("connect claude-desktop --preset write");
  return { path, refunds: refundsOf(await stage.startClaude()) };
}
