// The tray's menu, read and clicked over the test's own bus, as a panel does.

import { join } from "node:path";
import { until } from "./until.mjs";

const ITEMS = "/org/ayatana/NotificationItem";

export class Tray {
  #desktop;
  #place;

  constructor(desktop) {
    this.#desktop = desktop;
  }

  /** Waits until the menu is exactly this. */
  async lists(...labels) {
    await until(`the tray to list ${labels}`, async () => {
      const found = [...(await this.#items()).keys()].join("|");
      if (found !== labels.join("|")) throw new Error(`It lists: ${found}`);
      return true;
    });
  }

  async click(label) {
    const id = await until(`"${label}" in the tray`, async () => (await this.#items()).get(label));
    await this.#call(...this.#place, "com.canonical.dbusmenu.Event", id, "clicked", "<0>", 0);
  }

  /** The path of its picture. */
  async icon() {
    const [name, menu] = this.#place;
    const [item, face] = [menu.replace(/\/Menu$/, ""), "org.kde.StatusNotifierItem"];
    const all = await this.#call(name, item, "org.freedesktop.DBus.Properties.GetAll", face);
    const property = (key) => all.match(`'${key}': <'([^']*)'>`)[1];
    return join(property("IconThemePath"), `${property("IconName")}.png`);
  }

  async #items() {
    this.#place ??= await this.#find();
    const layout = await this.#call(...this.#place, "com.canonical.dbusmenu.GetLayout", 0, 1, "['label']");
    const items = [...layout.matchAll(/\((\d+), \{[^}]*'label': <'([^']+)'>/g)];
    return new Map(items.filter(([, id]) => id !== "0").map(([, id, label]) => [label, id]));
  }

  async #find() {
    const names = await this.#call("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames");
    const look = async (name) => {
      const nodes = await this.#call(name, ITEMS, "org.freedesktop.DBus.Introspectable.Introspect");
      return [name, `${ITEMS}/${nodes.match(/<node name="(\w+)"/)[1]}/Menu`];
    };
    return Promise.any(names.match(/:\d+\.\d+/g).map(look));
  }

  #call(name, path, method, ...args) {
    return this.#desktop.run("gdbus", "call", "-e", "-t", 10, "-d", name, "-o", path, "-m", method, ...args);
  }
}
