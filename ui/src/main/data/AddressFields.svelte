<!-- @component Where a database on a server is, and how Keylend signs in to it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Action } from "../../shared/action.svelte";
  import { reveal } from "../../shared/reveal";
  import { owner } from "../commands";
  import Fold from "../parts/Fold.svelte";
  import Group from "../parts/Group.svelte";
  import TextRow from "../servers/TextRow.svelte";
  import type { AddressForm } from "./address.svelte";
  import { ENGINES } from "./describe";

  interface Props {
    form: AddressForm;
    /** Only the sign-in can change: another place would be another database. */
    placeIsFixed: boolean;
    hasKeychain: boolean;
    action: Action;
    /** The first rows under More options. */
    children?: Snippet;
  }
  const { form, placeIsFixed, hasKeychain, action, children }: Props = $props();
  const id = $props.id();

  const authority = $derived(
    form.caFile ? reveal(form.caFile.split(/[\\/]/).at(-1) ?? "") : form.authority && "The one given before",
  );

  function choose(take: (path: string) => void): void {
    void action.run(async () => {
      const path = await owner.choosePath(true);
      if (path !== null) take(path);
    });
  }
</script>

{#snippet passwordSource()}
  <div class="labelled small">
    <span>Password is</span>
    <select aria-label="Password is" bind:value={form.passwordFrom}>
      <option value="typed">{hasKeychain ? "Kept in the keychain" : "Not needed"}</option>
      <option value="file">Read from a file</option>
      <option value="variable">Read from a variable</option>
    </select>
    {#if !hasKeychain}
      <span class="note muted">This computer has no keychain, and Keylend stores passwords nowhere else.</span>
    {/if}
  </div>
{/snippet}

<Group>
  {#if !placeIsFixed}
    <div class="labelled small">
      <span>Kind</span>
      <select aria-label="Kind" bind:value={form.engine}>
        <option value="postgres">{ENGINES.postgres}</option>
        <option value="mysql">{ENGINES.mysql}</option>
      </select>
    </div>
    <div class="labelled small">
      <label for="{id}-host">Server</label>
      <div class="value">
        <input id="{id}-host" type="text" spellcheck="false" placeholder="db.example.com" bind:value={form.host} />
        <label for="{id}-port">Port</label>
        <input id="{id}-port" class="port" type="text" placeholder={form.usualPort} bind:value={form.port} />
      </div>
    </div>
    <TextRow label="Database" bind:value={form.database} />
    <TextRow label="User name" bind:value={form.user} />
  {/if}

  {#if !hasKeychain}{@render passwordSource()}{/if}
  {#if form.passwordFrom === "file"}
    <div class="labelled small">
      <label for="{id}-file">Password file</label>
      <div class="value">
        <input id="{id}-file" type="text" spellcheck="false" bind:value={form.passwordFile} />
        <button
          type="button"
          aria-label="Choose password file"
          onclick={() => choose((path) => (form.passwordFile = path))}
        >
          Choose…
        </button>
      </div>
      <span class="note muted">It holds only the password, and has to stay where it is.</span>
    </div>
  {:else if form.passwordFrom === "variable"}
    <TextRow
      label="Variable"
      placeholder="For example, SHOP_PASSWORD"
      detail="It has to be set for Keylend, and in each AI app's settings for Keylend."
      bind:value={form.variable}
    />
  {:else if hasKeychain}
    <label class="labelled small">
      <span>Password</span>
      <input type="password" autocomplete="off" bind:value={form.password} />
      {#if placeIsFixed}<span class="note muted">Type it even if it has not changed.</span>{/if}
    </label>
  {/if}

  <Fold title="More options">
    {@render children?.()}
    {#if hasKeychain}{@render passwordSource()}{/if}
    <div class="labelled small">
      <span>Encryption</span>
      <select aria-label="Encryption" bind:value={form.encrypt}>
        <option value={null}>On, unless the server is on this computer</option>
        <option value={true}>Always on</option>
        <option value={false}>Off</option>
      </select>
    </div>
    {#if form.encrypt !== false}
      <div class="labelled small">
        <span>CA file</span>
        <div class="value">
          <span class={["file", { muted: !authority }]}>{authority ?? "None"}</span>
          {#if authority}
            <button type="button" aria-label="Remove CA file" onclick={() => (form.caFile = form.authority = null)}>
              Remove
            </button>
          {/if}
          <button type="button" aria-label="Choose CA file" onclick={() => choose((path) => (form.caFile = path))}>
            Choose…
          </button>
        </div>
        <span class="note muted">Some providers give you one, to prove that the server is theirs.</span>
      </div>
    {/if}
  </Fold>
</Group>

<style>
  .value {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  .value input,
  .file {
    flex: 1;
    min-width: 0;
  }
  .value label {
    flex: none;
    margin-left: 6px;
    font-weight: 500;
  }
  .value .port {
    flex: 0 0 68px;
  }
  select {
    max-width: none;
  }
</style>
