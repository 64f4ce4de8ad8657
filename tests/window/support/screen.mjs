// Looks at the screen in the file where `Xvfb -fbdir` keeps it, which is far quicker than taking a screenshot.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 90_000;
/** The light theme's accent, as blue, green and red. */
const ACCENT = Buffer.from([0x68, 0x75, 0x0a]);

export function watchScreen(folder) {
  return {
    /** Waits for Keylend's accent colour to be on screen, or not to be. */
    async until(isShown) {
      const deadline = Date.now() + PATIENCE_MS;
      while (readFileSync(join(folder, "Xvfb_screen0")).includes(ACCENT) !== isShown) {
        if (Date.now() > deadline) throw new Error("The screen did not change");
        await sleep(10);
      }
    },
  };
}
