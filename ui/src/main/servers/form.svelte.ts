import type { Launch } from "../../bindings/Launch";
import type { Setting } from "../../bindings/Setting";
import { placeOf } from "./describe";
import { Field } from "./field.svelte";

/** How a server is reached, while that is being filled in. */
export class LaunchForm {
  readonly kind: Launch["kind"];
  /** The program or the address. */
  readonly target: Field;
  args: Field[] = $state([]);
  /** Variables or headers. */
  settings: Field[] = $state([]);
  folder: string = $state("");

  constructor(launch: Launch, origin: "pasted" | "saved") {
    const field = ({ name, value }: Setting): Field => new Field(name, value, origin);
    this.kind = launch.kind;
    if (launch.kind === "address") {
      this.target = field({ name: "", value: launch.url });
      this.settings = launch.headers.map(field);
      return;
    }
    this.target = field({ name: "", value: launch.command });
    this.args = launch.args.map((value, at) => field({ name: optionBefore(launch.args, at), value }));
    this.settings = launch.variables.map(field);
    this.folder = launch.folder ?? "";
  }

  addArgument(): void {
    this.args.push(new Field("", "", "new"));
  }

  addSetting(): void {
    const isFirstHeader = this.kind === "address" && this.settings.length === 0;
    this.settings.push(new Field(isFirstHeader ? "Authorization" : "", "", "new"));
  }

  remove(field: Field): void {
    this.args = this.args.filter((other) => other !== field);
    this.settings = this.settings.filter((other) => other !== field);
  }

  /** What has yet to be filled in, if anything. */
  get lacking(): string | null {
    const empty = [this.target, ...this.args, ...this.settings].find((field) => field.isLacking);
    if (empty) return `Fill in ${empty.name || "each empty box"} to continue.`;
    if (this.target.value === "") return `Give its ${this.kind === "address" ? "address" : "program"} to continue.`;
    return this.settings.some(({ name, value }) => name.trim() === "" && value !== "")
      ? "Give each value a name."
      : null;
  }

  get launch(): Launch {
    return this.#launch((field) => field.value);
  }

  /** Its command line or address, with secrets masked. */
  get place(): string {
    return placeOf(this.#launch((field) => field.shown));
  }

  #launch(valueOf: (field: Field) => string): Launch {
    const isUsed = ({ isNew, value }: Field): boolean => !isNew || value !== "";
    const settings = this.settings.filter(isUsed).map((field) => ({ name: field.name.trim(), value: valueOf(field) }));
    if (this.kind === "address") return { kind: "address", url: valueOf(this.target), headers: settings };
    const [command, args] = [valueOf(this.target), this.args.filter(isUsed).map(valueOf)];
    return { kind: "command", command, args, variables: settings, folder: this.folder.trim() || null };
  }
}

/** "--token", for the argument that follows it. */
function optionBefore(args: string[], at: number): string {
  const before = args[at - 1] ?? "";
  return /^--[\w-]+$/.test(before) && !args[at]?.startsWith("-") ? before : "";
}
