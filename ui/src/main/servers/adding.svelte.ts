import type { PastedServer } from "../../bindings/PastedServer";
import { owner } from "../commands";
import { model, type Route } from "../model.svelte";
import { guessName } from "./describe";
import { LaunchForm } from "./form.svelte";
import { Wait } from "./wait.svelte";

/** One of the servers in what was pasted. */
export class Candidate {
  name: string = $state("");
  /** Absent while it follows the name. */
  prefix: string | null = $state(null);
  /** What Keylend calls it, once it has been added. */
  addedAs: string | null = $state(null);
  readonly form: LaunchForm;

  constructor({ name, launch }: PastedServer) {
    this.name = name ?? guessName(launch);
    this.form = new LaunchForm(launch, "pasted");
  }

  get lacking(): string | null {
    return this.name.trim() === "" ? "Give it a name to continue." : this.form.lacking;
  }
}

/** It outlives its page, so that looking elsewhere while a server starts loses nothing. */
class Adding {
  pasted: string = $state("");
  candidates: Candidate[] = $state.raw([]);
  current: Candidate | undefined = $state.raw();
  readonly wait = new Wait();

  /** Carries on with whatever was left unfinished. */
  open(back?: Route): void {
    if (this.remaining.length === 0 && this.current) this.clear();
    else if (this.current?.addedAs) this.choose(this.remaining[0]);
    model.go({ page: "add-server", back });
  }

  async read(): Promise<void> {
    const servers = await owner.readPasted(this.pasted).catch(() => owner.readPasted(withBlanks(this.pasted)));
    this.candidates = servers.map((server) => new Candidate(server));
    this.choose(this.candidates[0]);
  }

  /** With none, back to the box. */
  choose(candidate: Candidate | undefined): void {
    this.current = candidate;
    this.wait.problem = null;
  }

  get remaining(): Candidate[] {
    return this.candidates.filter(({ addedAs }) => addedAs === null);
  }

  add(candidate: Candidate, signIn: boolean): Promise<void> {
    const { name, prefix, form } = candidate;
    return this.wait.run(async () => {
      candidate.addedAs = (await model.after(owner.addServer({ name, prefix, launch: form.launch, signIn }))).name;
    }, signIn);
  }

  clear(): void {
    [this.pasted, this.candidates] = ["", []];
    this.choose(undefined);
  }
}

/** Turns `${input:token}` and `${TOKEN}`, which only another app could fill in, into examples to replace. */
function withBlanks(text: string): string {
  return text.replace(/\$\{(input:|env:)?([\w-]+)\}/g, (reference, kind: string | undefined, name: string) => {
    const isOwnVariable = !kind && new RegExp(`"${name}"\\s*:\\s*"(?!\\$\\{${name}\\})`).test(text);
    if (isOwnVariable || ["HOME", "USERPROFILE", "userHome", "pathSeparator"].includes(name)) return reference;
    return name.startsWith("workspace") ? "/path/to/folder" : `YOUR_${name.toUpperCase()}`;
  });
}

export const adding = new Adding();
