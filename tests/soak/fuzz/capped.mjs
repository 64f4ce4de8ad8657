// A scratch home whose programs have a cap on memory and on processor time.

import { spawn, spawnSync } from "node:child_process";
import { CAPS } from "../../support/caps.mjs";
import { KEYLEND } from "../../support/programs.mjs";
import { Wire } from "../../support/wire.mjs";
import { Shop } from "./shop.mjs";

export const runCapped = ({ home, env }, ...words) =>
  spawnSync("prlimit", [...CAPS, KEYLEND, ...words], { cwd: home, env, encoding: "utf8" });

/** A home with the small shop in it, and two ways to run `keylend` there under the caps. */
export async function capped(t) {
  const shop = await Shop.for(t);
  const options = { cwd: shop.home, env: shop.env };
  const run = (...words) => runCapped(shop, ...words);
  const agent = async (terms = "--preset write") => {
    const wire = new Wire(spawn("prlimit", [...CAPS, KEYLEND, "mcp", "--client", shop.token(terms).id], options));
    shop.closing({ close: () => wire.kill("SIGKILL") });
    await wire.shakeHands();
    return wire;
  };
  return { shop, run, agent };
}
