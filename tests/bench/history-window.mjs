// Times History in the window, from a real click or key until its lines have stopped changing on the screen.

import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { MAIN } from "../window/support/page.mjs";
import { PAGE, watchScreen } from "../window/support/screen.mjs";
import { percentiles } from "./median.mjs";

const ROUNDS = 15;
const SETTLING_MS = 3000;
/** In the window, with nothing connected. */
const PLACES = { apps: [100, 63], history: [100, 177], search: [300, 98] };
/** On the screen, where the window is centred: some of the list's first two lines. */
const LINES = { left: 480, top: 350, width: 520, height: 70 };

export async function timeHistoryWindow(stage) {
  const { desktop } = stage;
  const screen = await watchScreen(stage);
  desktop.spawn(DESKTOP_PROGRAM);
  await screen.until(PAGE, true);
  const window = await desktop.focus(MAIN);
  await sleep(SETTLING_MS);

  const point = (place) => desktop.xdotool("mousemove", "--window", window, ...PLACES[place]);
  const time = (...words) => screen.timeChange(LINES, () => desktop.xdotool(...words));
  const times = { open: [], "type a word that starts one in every line": [], "type one more figure of it": [] };
  const [opening, searching, narrowing] = Object.values(times);
  for (let round = 0; round < ROUNDS; round++) {
    await point("history");
    opening.push(await time("click", 1));
    await point("search");
    await time("click", 1, "type", "re");
    searching.push(await time("type", "--delay", 0, "f"));
    await time("type", `${1 + (round % 8)}`);
    narrowing.push(await time("type", "--delay", 0, `${round % 9}`));
    await point("apps");
    await time("click", 1);
  }
  return percentiles(times);
}
