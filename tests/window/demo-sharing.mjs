// The demo's act on sharing: the server is switched on, a token is made for it, and a colleague signs in.

import { Caller } from "../support/serving.mjs";
import { writeHandbook } from "./support/documents.mjs";

const SHARE = "Share with apps";

export async function usingSharing({ stage, main, shoot }) {
  stage.json("source add sample");
  stage.json(["source", "add", "documents", writeHandbook(stage)]);
  await main.click("Data", "Manage Handbook", "Sharing", "Public");
  await shoot(main, "documents-public", "with no token");
  await main.click(SHARE);
  await shoot(main, "sharing-off", "Only apps on this computer");
  await main.click("Share with other apps Only");
  const [origin] = (await main.shows("Each app needs a token")).match(/http:\/\/127\.0\.0\.1:\d+/);
  const usual = { [origin]: "http://127.0.0.1:7465" };
  await shoot(main, "sharing", "Handbook", usual);
  await main.click("Make a token…");
  await main.type("Name", "Claude Code");
  await main.click("Shop", "Continue", "Create access");
  await shoot(main, "sharing-token", "This is shown only once", usual);
  await main.click("Done");

  const { token } = stage.json("sessions create --name Accounts --preset read");
  await new Caller(origin, token).mint(undefined, { clientName: "Cursor" });
  await main.click("Accounts");
  await shoot(main, "sharing-session", "Accounts");
  await main.click("Cursor (Accounts)");
  await shoot(main, "sharing-minted", "hasn't signed in yet");
  await main.click("Data", "Add prorm account…");
  await main.paste("Token", "keylend_st_example");
  await shoot(main, "sharing-sign-in", "Keylend server's address");
}
