<script lang="ts">
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import { adding, type Candidate } from "./adding.svelte";
  import LaunchFields from "./LaunchFields.svelte";
  import TextRow from "./TextRow.svelte";
  import Waiting from "./Waiting.svelte";

  const { candidate, leave }: { candidate: Candidate; leave: () => void } = $props();

  const { wait } = adding;
  const { candidates, remaining } = $derived(adding);
  const name = $derived(candidate.name.trim() || "the server");
</script>

<Page
  title="Add a server"
  subtitle={candidates.length > 1
    ? `You pasted ${candidates.length} servers. Add those that you want, one by one.`
    : "Check what Keylend understood, and fill in any blanks."}
>
  {#snippet aside()}
    {#if remaining.length > 1}
      <select aria-label="Server" disabled={wait.busy} bind:value={() => candidate, (other) => adding.choose(other)}>
        {#each remaining as one, at (one)}<option value={one}>{one.name || `Server ${at + 1}`}</option>{/each}
      </select>
    {/if}
  {/snippet}

  <Waiting {wait} {name} signIn={() => adding.add(candidate, true)} />
  {#key candidate}
    <fieldset disabled={wait.busy}>
      <LaunchFields form={candidate.form}>
        <TextRow label="Name" placeholder="For example, Notes" bind:value={candidate.name} />
        {#snippet advanced()}
          <Row label title="Choose its prefix" detail="AI apps see it before each tool's name. Usually it is the name.">
            <input
              type="checkbox"
              role="switch"
              bind:checked={() => candidate.prefix !== null, (own) => (candidate.prefix = own ? "" : null)}
            />
          </Row>
          {#if candidate.prefix !== null}<TextRow
              label="Prefix"
              placeholder="None"
              bind:value={candidate.prefix}
            />{/if}
        {/snippet}
      </LaunchFields>
    </fieldset>
  {/key}

  {#snippet footer()}
    <span class="leading small muted" role="status">{candidate.lacking}</span>
    {#if remaining.length < candidates.length}
      <button disabled={wait.busy} onclick={leave}>Skip the rest</button>
    {:else}
      <button disabled={wait.busy} onclick={() => adding.choose(undefined)}>Back</button>
    {/if}
    <button
      class="primary"
      disabled={wait.busy || candidate.lacking !== null}
      onclick={() => adding.add(candidate, false)}
    >
      {candidate.form.kind === "command" ? "Run and add" : "Connect and add"}
    </button>
  {/snippet}
</Page>
