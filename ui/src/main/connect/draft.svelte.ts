import type { AccessView } from "../../bindings/AccessView";
import type { Capability } from "../../bindings/Capability";
import type { Choices } from "../../bindings/Choices";
import type { Preset } from "../../bindings/Preset";
import type { Terms } from "../../bindings/Terms";

const NEED_DATA: Capability[] = ["resource:read", "data:read", "data:write", "resource:delete"];

/** Access that is still being chosen. */
export class Draft {
  name: string = $state("");
  preset: Preset | "custom" = $state("custom");
  capabilities: Capability[] = $state([]);
  sources: string[] = $state([]);
  lock: string | null = $state(null);
  days: number = $state(1);
  readonly choices: Choices;

  constructor(choices: Choices, name: string, access?: AccessView) {
    this.choices = choices;
    this.name = name;
    this.days = access?.terms.days ?? choices.defaultDays;
    this.capabilities = [...(access?.terms.capabilities ?? [])];
    this.sources = [...(access?.terms.sources ?? [])];
    this.lock = access?.terms.lock ?? null;
    this.pick(access ? (access.preset ?? "custom") : choices.defaultPreset);
  }

  /** Custom starts from whatever was picked before it. */
  pick(preset: Preset | "custom"): void {
    this.preset = preset;
    const choice = this.choices.presets.find((choice) => choice.preset === preset);
    if (choice) this.capabilities = [...choice.capabilities];
  }

  allow(capability: Capability, allowed: boolean): void {
    this.capabilities = including(this.capabilities, capability, allowed);
  }

  share(source: string, shared: boolean): void {
    this.sources = including(this.sources, source, shared);
    if (!shared && this.lock === source) this.lock = null;
  }

  /** What has yet to be chosen, if anything. */
  get lacking(): string | null {
    const { name, capabilities, sources } = this;
    if (name.trim() === "") return "Give it a name to continue.";
    if (capabilities.length === 0) return "Choose at least one thing it can do.";
    const needsData =
      capabilities.some((one) => NEED_DATA.includes(one)) && !capabilities.includes("resource:provision");
    return needsData && sources.length === 0 ? "Choose some data to continue." : null;
  }

  get terms(): Terms {
    return { capabilities: [...this.capabilities], sources: [...this.sources], lock: this.lock, days: this.days };
  }
}

function including<T>(items: T[], item: T, included: boolean): T[] {
  const others = items.filter((other) => other !== item);
  return included ? [...others, item] : others;
}
