<!-- @component Pasting a server's instructions, filling them in, and seeing what it offers. -->
<script lang="ts">
  import { Action } from "../../shared/action.svelte";
  import { takeFocus } from "../../shared/focus";
  import { model, type Route } from "../model.svelte";
  import Page from "../parts/Page.svelte";
  import AddedPage from "./AddedPage.svelte";
  import { adding } from "./adding.svelte";
  import CandidatePage from "./CandidatePage.svelte";

  const EXAMPLES = `{ "mcpServers": { "notes": { "command": "npx", … } } }

npx -y @modelcontextprotocol/server-memory

https://example.com/mcp`;

  /** `back` is where access was being chosen. */
  const { back }: { back?: Route } = $props();

  const action = new Action();
  const { current, candidates } = $derived(adding);

  function leave(): void {
    const draft = back && "draft" in back ? back.draft : undefined;
    for (const { addedAs } of candidates) if (addedAs !== null) draft?.share(addedAs, true);
    adding.clear();
    model.go(back ?? { page: "data" });
  }
</script>

{#if current?.addedAs}
  <AddedPage name={current.addedAs} offersSharing={!back} done={leave} />
{:else if current}
  <CandidatePage candidate={current} {leave} />
{:else}
  <Page
    title="Add a server"
    subtitle="An MCP server gives an AI app tools, such as reading files or searching a wiki."
    problem={action.problem}
  >
    <label>
      <strong class="small">Paste the settings, command or address from its instructions, just as they are</strong>
      <textarea
        class="code"
        rows="13"
        spellcheck="false"
        placeholder={EXAMPLES}
        bind:value={adding.pasted}
        {@attach takeFocus}></textarea>
      <span class="small muted">Nothing runs yet. Next, you see what Keylend understood, and fill in any blanks.</span>
    </label>
    {#snippet footer()}
      <button onclick={leave}>Cancel</button>
      <button class="primary" disabled={adding.pasted.trim() === ""} onclick={() => action.run(() => adding.read())}>
        Continue
      </button>
    {/snippet}
  </Page>
{/if}

<style>
  label {
    display: grid;
    gap: 8px;
  }
  textarea {
    padding: 10px 12px;
    border-radius: 10px;
    outline-offset: -1px;
    resize: none;
  }
</style>
