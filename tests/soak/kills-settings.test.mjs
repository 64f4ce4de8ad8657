// Killed while it edits an AI app's settings, Keylend leaves them whole, and the same command finishes the job.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { Settings } from "../support/apps.mjs";
import { Scratch } from "../support/scratch.mjs";
import { assertSound, command, killRepeatedly } from "./support/killing.mjs";
import { sized } from "./support/run.mjs";

const ORIGINALS = {
  cursor: '{\r\n\t"mcpServers": {\r\n\t\t"mine": {"command": "mine"}\r\n\t},\r\n\t"big": 12345678901234567890\r\n}',
  zed: '// Mine\n{\n  "theme": "Café", // for now\n}\n',
  codex: '# Mine\nmodel = "small"\n\n[mcp_servers.mine]\ncommand = "mine"\n',
  goose: "# Mine\nGOOSE_MODEL: small\n",
};
const EMPTY_SECTION = /extensions:\n| *"context_servers": \{\s*\},?\n/;
const ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/;
const notes = (name) => ({ command: "sh", args: [join(import.meta.dirname, "support/notes.sh"), name] });

/** A round in a home of its own, so that making the data folder is part of the work. */
const inNewHome = (round) => async (strike, dice) => {
  const scratch = new Scratch();
  try {
    return await round(scratch, strike, dice);
  } finally {
    await scratch.close();
  }
};

const liveTokens = (scratch) => scratch.json("mcp clients list").map(({ id }) => id);

function assertNoLitter({ path }) {
  assert.deepEqual(readdirSync(dirname(path)), [basename(path)], "a draft was left beside the settings");
}

test("killed while connecting", (t) =>
  killRepeatedly(
    t,
    sized(4, 200),
    inNewHome(async (scratch, strike, dice) => {
      const app = dice.pick(Object.keys(ORIGINALS));
      const settings = new Settings(scratch, app);
      settings.text = ORIGINALS[app];
      await strike(command(scratch, `connect ${app} --preset docs`));
      const [left, hadBegun] = [settings.text, existsSync(join(scratch.state, "state.db"))];
      const tokens = liveTokens(scratch);
      if (left !== ORIGINALS[app]) assert.deepEqual(tokens, [left.match(ID)?.[0]], "the entry names no access");
      assertSound(scratch.state);

      const { client } = scratch.json(`connect ${app} --preset docs`);
      assert.ok([ORIGINALS[app], settings.text].includes(left), `half an edit: ${left}`);
      assert.deepEqual(liveTokens(scratch), [client.id]);
      scratch.json(`disconnect ${app}`);
      // A kill just after the edit loses the note that the section was made for the entry, and so leaves it, empty.
      assert.equal(left === ORIGINALS[app] ? settings.text : settings.text.replace(EMPTY_SECTION, ""), ORIGINALS[app]);
      assertNoLitter(settings);
      if (left !== ORIGINALS[app]) return "after the edit";
      return hadBegun ? "with a data folder" : "before";
    }),
  ));

test("killed while importing", (t) =>
  killRepeatedly(
    t,
    sized(2, 100),
    inNewHome(async (scratch, strike) => {
      const [settings, servers] = [new Settings(scratch, "cursor"), { diary: notes("diary"), mail: notes("mail") }];
      settings.servers = servers;
      const [original, names] = [settings.text, Object.keys(servers)];
      const sources = () => scratch.json("source list").map(({ name }) => name);
      async function assertReachable() {
        const { keylend, ...direct } = settings.servers;
        const gate = keylend && (await scratch.serve(keylend.args));
        for (const name of names) {
          if (name in direct) assert.deepEqual(direct[name], servers[name]);
          else assert.equal(await gate?.call(`${name}_read`, {}), "a note", `${name} is lost`);
        }
        await gate?.end();
      }

      await strike(command(scratch, "import cursor"));
      const [added, moved] = [sources().length, names.filter((name) => !(name in settings.servers)).length];
      await assertReachable();
      assertSound(scratch.state);

      if (names.some((name) => name in settings.servers)) scratch.json("import cursor");
      assert.deepEqual([Object.keys(settings.servers), sources().sort()], [["keylend"], names]);
      await assertReachable();
      scratch.json("import cursor --put-back");
      scratch.json("disconnect cursor");
      assert.deepEqual(settings.servers, servers);
      assert.equal(settings.text, original);
      assertNoLitter(settings);
      return added ? `${added} added and ${moved} moved` : "before";
    }),
  ));
