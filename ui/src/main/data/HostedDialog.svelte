<!-- @component Adding a database on a server, or changing its sign-in. A dialog, so that half-chosen access is kept. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Address } from "../../bindings/Address";
  import type { SourceView } from "../../bindings/SourceView";
  import { Action } from "../../shared/action.svelte";
  import { counted } from "../../shared/words";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Notice from "../parts/Notice.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import TextRow from "../servers/TextRow.svelte";
  import { AddressForm } from "./address.svelte";
  import AddressFields from "./AddressFields.svelte";
  import PastedAddress from "./PastedAddress.svelte";

  interface Props {
    earlier?: { source: SourceView; address: Address };
    done: (source: SourceView, isNew: boolean) => void;
    close: () => void;
  }
  const { earlier, done, close }: Props = $props();

  const form = new AddressForm();
  untrack(() => earlier && form.fill(earlier.address));
  const action = new Action();
  let name = $state("");
  let step: "testing" | "saving" | null = $state(null);
  /** It vouches only for the address that was tried, so any edit takes it down. */
  let passed: { address: Address; tables: number } | null = $state.raw(null);
  const address = $derived(form.address);

  let hasKeychain = $state(true);
  void owner.hasKeychain().then((has) => {
    hasKeychain = has;
    if (!has && !earlier && form.passwordFrom === "typed") form.passwordFrom = "file";
  });
  /** A pasted URL brought a password, and there is nowhere to keep it. */
  let passwordDropped = $state(false);
  $effect(() => {
    if (hasKeychain || form.password === "") return;
    [form.password, form.passwordFrom, passwordDropped] = ["", "file", true];
  });

  function reach(as: typeof step, work: () => Promise<void>): void {
    if (form.lacking !== null || action.busy) return;
    [step, passed] = [as, null];
    void action.run(work).then(() => (step = null));
  }

  async function test(): Promise<void> {
    const tried = address;
    passed = { address: tried, tables: await owner.testHosted(tried) };
  }

  async function save(): Promise<void> {
    const known = model.overview.sources.map((source) => source.name);
    const source = await model.after(owner.addHosted(address, name.trim() || null));
    done(source, !known.includes(source.name));
    close();
  }
</script>

<Dialog
  title={earlier ? `Change sign-in for ${earlier.source.title}` : "Add a PostgreSQL or MySQL database"}
  detail={earlier
    ? `For ${earlier.source.place}. Nothing changes unless the new sign-in works.`
    : "Your provider, or whoever looks after the database, has these details."}
  submit={() => reach("saving", save)}
  busy={step === "saving"}
  {close}
>
  <fieldset disabled={step !== null}>
    {#if !earlier}<PastedAddress {form} />{/if}
    {#if passwordDropped}
      <Notice
        tone="neutral"
        title="The URL's password was not kept"
        detail="Save it in a file, and choose that below."
      />
    {/if}
    <AddressFields {form} placeIsFixed={earlier !== undefined} {hasKeychain} {action}>
      {#if !earlier}
        <TextRow label="Name in Keylend" placeholder={form.database || "The database's own"} bind:value={name} />
      {/if}
    </AddressFields>
  </fieldset>

  <!-- Outside More options, because a pasted URL can turn it off too. -->
  {#if form.encrypt === false}
    <div {@attach (element) => element.scrollIntoView({ block: "nearest" })}>
      <Notice
        tone="caution"
        title="Encryption is off"
        detail="Unless the server is on this computer, anyone on the network in between can read or alter your data, and may get the password."
      />
    </div>
  {/if}
  {#if action.problem}<ProblemNotice problem={action.problem} />{/if}
  {#if passed?.address === address}
    <div {@attach (element) => element.scrollIntoView({ block: "nearest" })}>
      <Notice tone="good" title="The connection works" detail="Keylend can see {counted(passed.tables, 'table')}." />
    </div>
  {/if}

  {#snippet leading()}
    {#if step}<Progress label="Connecting…" />{:else}<span class="small muted" role="status">{form.lacking}</span>{/if}
  {/snippet}
  {#snippet buttons()}
    {const disabled = $derived(action.busy || form.lacking !== null)}
    <button type="button" {disabled} onclick={() => reach("testing", test)}>Test connection</button>
    <button class="primary" {disabled}>{earlier ? "Save" : "Add database"}</button>
  {/snippet}
</Dialog>

<style>
  fieldset {
    gap: 12px;
  }
</style>
