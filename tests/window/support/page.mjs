// One of the app's windows, used as a person would: by the words on the screen.

import { setTimeout as sleep } from "node:timers/promises";
import { arm, disarm } from "./clicking.mjs";
import { until } from "./until.mjs";

export const MAIN = "Keylend";
export const APPROVAL = "Keylend approval";
const DOUBLE_CLICK_MS = 500;

/** Runs in the page. An exact name wins over one that only starts the same. */
function findControl(name) {
  const nameOf = (control) => (control.getAttribute("aria-label") ?? control.innerText).trim().replace(/\s+/g, " ");
  const scope = document.querySelector("dialog[open]") ?? document;
  const controls = [...scope.querySelectorAll("button, label, summary, input[aria-label]")];
  const found =
    controls.find((control) => nameOf(control) === name) ??
    controls.find((control) => nameOf(control).startsWith(name));
  if (
    !found ||
    found.matches(":disabled") ||
    found.control?.matches(":disabled") ||
    found.getAttribute("aria-disabled") === "true"
  )
    return null;
  found.scrollIntoView({ block: "nearest" });
  return found.control ?? found;
}

/** Runs in the page. */
function findOption(name, text) {
  return [...document.querySelector(`select[aria-label="${name}"]`).options].find((option) => option.text === text);
}

/** Runs in the page. */
function watchForCopied() {
  window.hasCopied = false;
  const look = () => (window.hasCopied ||= document.body.textContent.includes("Copied"));
  new MutationObserver(look).observe(document.body, { subtree: true, childList: true, characterData: true });
}

export class Page {
  #handle;

  constructor(desktop, driver, title) {
    Object.assign(this, { desktop, driver, title });
  }

  async evaluate(script, ...args) {
    await this.#select();
    return this.driver.evaluate(script, ...args);
  }

  text(selector = "body") {
    return this.evaluate((selector) => document.querySelector(selector)?.innerText ?? "", selector);
  }

  /** Waits for some words or a pattern, and returns all the text that they were found in. */
  async shows(wanted, selector = "body") {
    await this.desktop.window(this.title);
    return until(`"${wanted}" in ${this.title}`, async () => {
      const text = await this.text(selector);
      if (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text)) return text;
      throw new Error(`It shows: ${text}`);
    });
  }

  /** Waits until the control with this name can be used. */
  async control(name) {
    await this.focus();
    return until(`the control "${name}" in ${this.title}`, async () => {
      const control = await this.evaluate(findControl, name);
      if (control) return control;
      throw new Error(`It shows: ${await this.text()}`);
    });
  }

  async click(...names) {
    for (const name of names) await until(`a click on "${name}" to land`, () => this.#tryClick(name));
  }

  /** Clicks a button that copies. It says so too briefly to be looked for from outside the page. */
  async copy(name) {
    await this.evaluate(watchForCopied);
    await this.click(name);
    await until(`"${name}" to say that it has copied`, () => this.evaluate(() => window.hasCopied));
  }

  async type(name, text) {
    await this.#act(`"${name}" to take keys`, () => this.control(name), "value", { text });
  }

  /** Over whatever is in the box. */
  async paste(name, text) {
    const insert = (box, text) => {
      box.focus();
      box.select();
      document.execCommand("insertText", false, text);
    };
    await this.evaluate(insert, await this.control(name), text);
  }

  /** Waits until the box with this name holds exactly this. */
  async holds(name, text) {
    const value = async () => this.evaluate((box) => box.value, await this.control(name));
    await until(`"${name}" to hold "${text}"`, async () => (await value()) === text);
  }

  /** Waits until no dialog is open. */
  async dialogClosed() {
    await until("the dialog to close", async () => {
      const text = await this.text("dialog");
      if (text) throw new Error(`It shows: ${text}`);
      return true;
    });
  }

  /** Picks from the drop-down list with this name. */
  async choose(name, text) {
    await this.#act(`"${text}" under "${name}"`, () => this.evaluate(findOption, name, text), "click");
  }

  async press(...keys) {
    await this.focus();
    await this.desktop.xdotool("key", ...keys);
  }

  /** The least that a person does on coming back to it. */
  touch() {
    return this.press("shift");
  }

  async focus() {
    await this.desktop.focus(this.title);
    await until(`${this.title} to notice the focus`, () => this.evaluate(() => document.hasFocus()));
  }

  gone() {
    return this.desktop.gone(this.title);
  }

  async screenshot() {
    await this.#select();
    return Buffer.from(await this.driver.send("GET", "/screenshot"), "base64");
  }

  async #tryClick(name) {
    const control = await this.control(name);
    // A page's footer ignores the second half of a double click.
    if (await this.evaluate((control) => control.closest("main footer") !== null, control))
      await sleep(DOUBLE_CLICK_MS);
    await this.evaluate(arm, control);
    const refusal = await this.driver.act(control, "click").catch((error) => error);
    if (await this.evaluate(disarm)) return true;
    // Or the next try would count as a double click.
    await sleep(DOUBLE_CLICK_MS);
    throw refusal ?? new Error("It missed.");
  }

  /** WebDriver refuses an element that was drawn afresh after it was found, so each try finds it again. */
  async #act(what, find, action, body) {
    await until(what, async () => {
      const element = await find();
      if (element) await this.driver.act(element, action, body);
      return element;
    });
  }

  async #select() {
    this.#handle ??= await until(`the page of ${this.title}`, async () => {
      for (const handle of await this.driver.send("GET", "/window/handles")) {
        await this.#switchTo(handle);
        if ((await this.driver.send("GET", "/title")) === this.title) return handle;
      }
    });
    await this.#switchTo(this.#handle);
  }

  async #switchTo(handle) {
    if (this.driver.current !== handle) await this.driver.send("POST", "/window", { handle });
    this.driver.current = handle;
  }
}

export class ApprovalPage extends Page {
  /** With the real keyboard, because WebDriver can wait for ever on a click that hides its window. */
  async click(name) {
    await this.evaluate((control) => control.focus(), await this.control(name));
    await this.desktop.xdotool("key", "space");
  }
}
