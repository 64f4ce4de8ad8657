// The way to every screen. Each play has a computer of its own, and calls `shoot` wherever there is something to see.

import { usingAccount } from "./demo-account.mjs";
import { usingDatabases } from "./demo-databases.mjs";
import { usingDevices } from "./demo-devices.mjs";
import { usingDocuments } from "./demo-documents.mjs";
import { usingEntities } from "./demo-entities.mjs";
import { usingHistory } from "./demo-history.mjs";
import { asking, connecting, damaged, managing } from "./demo-journey.mjs";
import { usingServers } from "./demo-servers.mjs";
import { usingSettings } from "./demo-settings.mjs";
import { usingSharing } from "./demo-sharing.mjs";
import { usingSpreadsheets } from "./demo-spreadsheets.mjs";

export const PLAYS = {
  journey: [connecting, asking, managing, usingAccount, damaged],
  servers: [usingServers],
  databases: [usingDatabases],
  entities: [usingEntities],
  history: [usingHistory],
  spreadsheets: [usingSpreadsheets],
  documents: [usingDocuments],
  sharing: [usingSharing],
  devices: [usingDevices],
  settings: [usingSettings],
};
