import { SvelteMap } from "svelte/reactivity";
import type { AccessView } from "../../bindings/AccessView";
import type { Capability } from "../../bindings/Capability";
import type { CapabilityChoice } from "../../bindings/CapabilityChoice";
import type { Choices } from "../../bindings/Choices";
import type { Preset } from "../../bindings/Preset";
import type { PresetChoice } from "../../bindings/PresetChoice";
import type { Shown } from "../../bindings/Shown";
import type { Terms } from "../../bindings/Terms";
import { ACCOUNT } from "../account/describe";
import { model } from "../model.svelte";

const NEED_DATA: Capability[] = ["resource:read", "data:read", "data:write", "resource:delete"];

/** Access that is still being chosen. */
export class Draft {
  name: string = $state("");
  preset: Preset | "custom" = $state("custom");
  capabilities: Capability[] = $state([]);
  sources: string[] = $state([]);
  lock: string | null = $state(null);
  accountLock: Terms["accountLock"] = $state.raw(null);
  team: string | null = $state(null);
  /** Tools, under their listed names. */
  switchedOff: string[] = $state.raw([]);
  /** Ticked tables, by database. Unticking a database leaves its entry, so that a slip does not open it all. */
  readonly shown: SvelteMap<string, Shown>;
  days: number = $state(1);
  /** For a token that goes straight to prorm, where nobody is asked before something is destroyed. */
  isHosted = false;
  readonly choices: Choices;

  constructor(choices: Choices, name: string, access?: AccessView) {
    this.choices = choices;
    this.name = name;
    this.days = access?.terms.days ?? choices.defaultDays;
    this.capabilities = [...(access?.terms.capabilities ?? [])];
    this.sources = [...(access?.terms.sources ?? [])];
    this.lock = access?.terms.lock ?? null;
    this.accountLock = access?.terms.accountLock ?? null;
    this.team = access?.terms.team ?? null;
    this.switchedOff = access?.terms.switchedOff ?? [];
    this.shown = new SvelteMap(Object.entries(access?.terms.shown ?? {}));
    this.pick(access ? (access.preset ?? "custom") : choices.defaultPreset);
  }

  static hosted(choices: Choices): Draft {
    const draft = new Draft(choices, "");
    draft.isHosted = true;
    draft.share(ACCOUNT, true);
    return draft;
  }

  get sharesAccount(): boolean {
    return this.sources.includes(ACCOUNT);
  }

  get sharesServer(): boolean {
    return this.sources.some((name) => model.server(name));
  }

  get sharesEntities(): boolean {
    return this.sources.some((name) => model.entities(name));
  }

  get sharesDocuments(): boolean {
    return this.sources.some((name) => model.documents(name));
  }

  get presets(): PresetChoice[] {
    const unsafe = this.choices.capabilities.filter((choice) => this.isHosted && choice.destructive);
    return this.choices.presets.filter((preset) => !unsafe.some((one) => preset.capabilities.includes(one.capability)));
  }

  /** What Custom lists: only what would have some effect on the chosen data. */
  get offered(): CapabilityChoice[] {
    const held = (this.sharesAccount && model.overview.account?.capabilities) || [];
    const hasDatabases = !this.sharesAccount || this.sources.some((name) => name !== ACCOUNT && !model.documents(name));
    return this.choices.capabilities.filter(
      ({ capability, local, destructive }) =>
        ((local && hasDatabases) ||
          held.includes(capability) ||
          (capability === "docs:read" && this.sharesDocuments)) &&
        !(this.isHosted && destructive),
    );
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
    if (!this.sharesAccount) [this.accountLock, this.team] = [null, null];
  }

  /** What has yet to be chosen, if anything. */
  get lacking(): string | null {
    const { capabilities, sources } = this.terms;
    if (this.name.trim() === "") return "Give it a name to continue.";
    if (capabilities.length === 0) return "Choose at least one thing it can do.";
    const needsData =
      capabilities.some((one) => NEED_DATA.includes(one)) && !capabilities.includes("resource:provision");
    return needsData && sources.length === 0 ? "Choose some data to continue." : null;
  }

  get terms(): Terms {
    const { lock, accountLock, team, switchedOff, days, offered } = this;
    // Custom never grants what its list doesn't show.
    const capabilities = this.capabilities.filter(
      (capability) => this.preset !== "custom" || offered.some((choice) => choice.capability === capability),
    );
    const shown = Object.fromEntries([...this.shown].filter(([source]) => this.sources.includes(source)));
    return { capabilities, sources: [...this.sources], lock, accountLock, team, switchedOff, shown, days };
  }
}

function including<T>(items: T[], item: T, included: boolean): T[] {
  const others = items.filter((other) => other !== item);
  return included ? [...others, item] : others;
}
