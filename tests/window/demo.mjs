// Plays the whole journey in the real window, light and then dark, and saves a screenshot of every screen.
// Usage: npm run demo [-- FOLDER [PLAY…]]

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PLAYS } from "./demo-plays.mjs";
import { Stage } from "./support/stage.mjs";

const FOLDER = resolve(process.argv[2] ?? join(import.meta.dirname, "../../docs/screenshots"));
const CHOSEN = process.argv.length > 3 ? process.argv.slice(3) : Object.keys(PLAYS);
/** Inter stands in for the system font, which on a bare machine is whatever happens to be installed. */
const FONTS = `<fontconfig>
  <match>
    <test name="family" qual="all" compare="not_contains"><string>mono</string></test>
    <edit name="family" mode="prepend_first" binding="strong"><string>Inter</string></edit>
  </match>
  <match target="font">
    <edit name="rgba"><const>none</const></edit>
    <edit name="hintstyle"><const>hintnone</const></edit>
  </match>
</fontconfig>`;
/** The README shows these, so they keep the display's double resolution. */
const SHARP = ["choose-access", "approval", "access", "history"];
/** Long enough for a transition to end and a scroll bar to fade. */
const SETTLE_MS = 700;

/** Runs in the page, so that nothing is pictured as hovered. */
function ignorePointer(ignore) {
  document.documentElement.style.pointerEvents = ignore ? "none" : "";
}

/** Runs in the page. A picture that is published should name neither a real person nor a scratch folder. */
function disguise(names) {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const [real, shown] of Object.entries(names))
      texts.currentNode.data = texts.currentNode.data.replaceAll(real, shown);
  }
}

/** Runs in the page. A busy machine can be several frames behind. */
async function drawn() {
  for (let frame = 0; frame < 3; frame += 1) await new Promise(requestAnimationFrame);
}

/** With a hairline, so that it stands out on a white page, and in 256 colours, which is a third of the size. */
function save(png, name, dark) {
  const path = join(FOLDER, `${name}${dark ? "-dark" : ""}.png`);
  const border = ["-alpha", "off", "-bordercolor", dark ? "#4c4e53" : "#c8cace", "-border", "2"];
  const size = ["-resize", SHARP.includes(name) ? "100%" : "50%"];
  execFileSync("convert", ["png:-", ...border, ...size, "+dither", "-colors", "256", "-strip", `png8:${path}`], {
    input: png,
  });
  console.log(`  ${path}`);
}

async function play(acts, dark) {
  // WebDriver takes no screenshot of a page that is drawn without GL.
  const withGl = { WEBKIT_DISABLE_DMABUF_RENDERER: "0" };
  const stage = new Stage({ GDK_SCALE: "2", GTK_THEME: dark ? "Adwaita:dark" : "Adwaita", ...withGl });
  try {
    mkdirSync(join(stage.home, ".config/fontconfig"));
    writeFileSync(join(stage.home, ".config/fontconfig/fonts.conf"), FONTS);
    stage.desktop.env.PATH = `${join(stage.home, "bin")}:${process.env.PATH}`;
    await stage.desktop.start("1920x1600");
    await stage.desktop.xdotool("mousemove", 0, 0);
    const { main, approval } = await stage.launch();
    const shoot = async (page, name, words, names = {}) => {
      await page.shows(words);
      await page.evaluate(disguise, { [stage.home]: "~", ...names });
      await page.evaluate(ignorePointer, true);
      await page.evaluate(drawn);
      await sleep(SETTLE_MS);
      await page.evaluate(drawn);
      save(await page.screenshot(), name, dark);
      await page.evaluate(ignorePointer, false);
    };
    for (const act of acts) await act({ stage, main, approval, shoot });
  } finally {
    await stage.close();
  }
}

mkdirSync(FOLDER, { recursive: true });
for (const dark of [false, true]) {
  console.log(`Playing the journey in ${dark ? "dark" : "light"} mode.`);
  for (const name of CHOSEN) await play(PLAYS[name], dark);
}
