<script lang="ts">
  import { Action } from "../../shared/action.svelte";
  import { takeFocus } from "../../shared/focus";
  import Icon from "../../shared/Icon.svelte";
  import { owner } from "../commands";
  import type { Field } from "./field.svelte";

  interface Props {
    field: Field;
    label: string;
    /** Its name is typed too. */
    named?: boolean;
    remove?: () => void;
  }
  const { field, label, named = false, remove }: Props = $props();

  const id = $props.id();
  const choosing = new Action();
  let revealed = $state(false);

  const hint = $derived(field.name.toLowerCase() === "authorization" ? "Bearer, a space, then your key" : "Value");
  const placeholder = $derived(field.kept === null ? (field.example ?? (named ? hint : "")) : "Unchanged");

  async function choose(): Promise<void> {
    field.typed = (await owner.choosePath(field.isFile)) ?? field.typed;
  }
</script>

<div class="labelled small">
  {#if named}
    <input type="text" aria-label="Name of {label}" placeholder="Name" spellcheck="false" bind:value={field.name} />
  {:else}
    <label for={id}>{label}</label>
  {/if}
  <div class="value">
    {#if field.lead}<span class="code muted">{field.lead}</span>{/if}
    <input
      {id}
      type={field.isSecret && !revealed ? "password" : "text"}
      aria-label={named ? `Value of ${label}` : undefined}
      autocomplete="off"
      spellcheck="false"
      {placeholder}
      bind:value={field.typed}
      {@attach field.isNew && !named && takeFocus}
    />
    {#if field.tail}<span class="code muted">{field.tail}</span>{/if}
    {#if field.isSecret}
      <button aria-label="{revealed ? 'Hide' : 'Show'} {label}" onclick={() => (revealed = !revealed)}>
        {revealed ? "Hide" : "Show"}
      </button>
    {:else if remove && (field.isPath || (field.isNew && !named))}
      <button aria-label="Choose {label}" onclick={() => choosing.run(choose)}>Choose…</button>
    {/if}
    {#if remove}
      <button class="quiet" aria-label="Remove {label}" title="Remove" onclick={remove}><Icon name="minus" /></button>
    {/if}
  </div>
  {#if field.unfilled && field.example === null}
    <p class="note">Replace <span class="code">{field.unfilled}</span> with your own.</p>
  {/if}
  {#if choosing.problem}<p class="note" role="alert">{choosing.problem.message}</p>{/if}
</div>

<style>
  .value {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px;
  }
  input {
    flex: 1;
    min-width: 8em;
  }
  button.quiet {
    margin-right: -6px;
    padding: 0 6px;
    color: var(--muted);
  }
  p {
    color: var(--caution);
  }
</style>
