// The stand-in as a process of its own. It tells its parent where it is, and ends when the parent does.

import { Prorm } from "../support/prorm/service.mjs";

const prorm = Object.assign(await Prorm.start(), { servesHostedAssistants: true, keepsRecords: false });
process.send({ api: prorm.api, mcp: prorm.mcp, token: prorm.mint().token });
process.on("disconnect", () => prorm.close());
