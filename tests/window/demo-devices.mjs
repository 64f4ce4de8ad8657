// The demo's act on devices: this computer is enrolled at a server, approves one of its calls, and looks after it.

import { Keyring } from "../support/keyring.mjs";
import { Serving, WRITING } from "../support/serving.mjs";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { until } from "./support/until.mjs";

export async function usingDevices(play) {
  const endings = [];
  const t = { after: (end) => endings.push(end) };
  try {
    await Keyring.for(t, play.stage.desktop.env.DBUS_SESSION_BUS_ADDRESS);
    await lookAfter(await Serving.for(t, { hasWindow: false }), play);
  } finally {
    for (const end of endings.reverse()) await end();
  }
}

async function lookAfter(server, { stage, main, approval, shoot }) {
  const { host, url } = server;
  const names = { [new URL(url).host]: "keylend.example.com" };
  const { ticket } = await host.must(`devices enrol --name Ada --url ${url}`);
  await host.must(`devices enrol --name Grace --url ${url} --preset read`);
  await host.must("rules add --range 127.0.0.1 --enforce");
  await host.must("rules add --range 192.168.1.0/24 --hours 08:00-18:00 --time-zone Europe/Berlin");
  const agent = await (await server.session("Accounts")).mint(WRITING, { clientName: "Cursor" });

  await main.click("Share with apps", "Paste a ticket…");
  await main.paste("Ticket", ticket);
  await shoot(main, "devices-enrol", "Enrol this computer");
  await main.click("Enrol");
  await shoot(main, "devices", "Approves requests", names);

  await until("an approver", async () => !/no approver/.test((await agent.query(DELETE_CANCELLED)).text));
  await shoot(approval, "devices-approval", "For the server at", names);
  await approval.click("Don't allow");
  await approval.gone();

  await main.click("Add a rule…");
  await shoot(main, "devices-rule", "Add an access rule", names);
  await main.click("Cancel", "Lock down");
  await shoot(approval, "devices-step-up", "Confirm that it's you", names);
  await approval.click("It's me");
  await shoot(approval, "devices-lockdown", "To go ahead", names);
  await approval.paste("To go ahead", "lockdown");
  await approval.click("Lock down");
  await shoot(main, "devices-locked-down", "The server is locked down", names);

  stage.json("lockdown");
  await main.click("Share with apps");
  await shoot(main, "sharing-locked-down", "Sharing is locked down", names);
}
