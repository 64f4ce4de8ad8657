// Looks at the screen in the file where `Xvfb -fbdir` keeps it, which is far quicker than taking a screenshot.

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [WIDTH, HEIGHT, PIXEL_BYTES] = [1280, 800, 4];
const PATIENCE_MS = 90_000;
const STILL_MS = 1000;
/** The light theme's sidebar, as blue, green and red. An empty window has none of it. */
export const FRAME = Buffer.from([0xee, 0xec, 0xeb]);
/** Its accent, which only a whole page has. */
export const PAGE = Buffer.from([0x68, 0x75, 0x0a]);
export const DARK_PAGE = Buffer.from([0xbf, 0xd3, 0x55]);

/** Starts the stage's desktop with a screen that can be watched. */
export async function watchScreen({ desktop, home }) {
  await desktop.start(`${WIDTH}x${HEIGHT}`, ["-fbdir", home]);
  const path = join(home, "Xvfb_screen0");
  // A new buffer for each look would take half a processor from the app that is being timed.
  const pixels = Buffer.alloc(WIDTH * HEIGHT * PIXEL_BYTES);
  const header = statSync(path).size - pixels.length;

  function rows(top, count) {
    const [file, length] = [openSync(path), count * WIDTH * PIXEL_BYTES];
    readSync(file, pixels, 0, length, header + top * WIDTH * PIXEL_BYTES);
    closeSync(file);
    return pixels.subarray(0, length);
  }

  return {
    /** Waits for `colour` to be on screen, or not to be. */
    async until(colour, isShown) {
      const deadline = Date.now() + PATIENCE_MS;
      while (rows(0, HEIGHT).includes(colour) !== isShown) {
        if (Date.now() > deadline) throw new Error("The screen did not change");
        await sleep(10);
      }
    },

    /** The milliseconds from starting `act` until the last change that it makes to this part of the screen. */
    async timeChange({ left, top, width, height }, act) {
      const look = () => {
        const band = rows(top, height);
        const line = (_, row) => band.subarray((row * WIDTH + left) * PIXEL_BYTES).subarray(0, width * PIXEL_BYTES);
        return Buffer.concat(Array.from({ length: height }, line));
      };
      let [seen, changedAt] = [look(), null];
      const [started, acting] = [performance.now(), act()];
      while (performance.now() - (changedAt ?? started) < STILL_MS) {
        await sleep(3);
        const now = look();
        if (!now.equals(seen)) [seen, changedAt] = [now, performance.now()];
      }
      await acting;
      if (changedAt === null) throw new Error("The screen did not change");
      return changedAt - started;
    },
  };
}
