<!-- @component A server that an AI app reaches directly, with why it stays there if it does. -->
<script lang="ts">
  import type { DirectServerView } from "../../bindings/DirectServerView";
  import type { ServerOutcome } from "../../bindings/ServerOutcome";
  import { reveal } from "../../shared/reveal";
  import Glyph from "../parts/Glyph.svelte";
  import Row from "../parts/Row.svelte";
  import { placeOf } from "../servers/describe";
  import { sentenceOf } from "./moving.svelte";

  interface Props {
    server: DirectServerView;
    outcome: ServerOutcome | undefined;
    chosen: boolean;
    blocked: boolean;
    signIn: () => void;
  }
  let { server, outcome, chosen = $bindable(), blocked, signIn }: Props = $props();

  const { launch, obstacle } = $derived(server);
  const name = $derived(reveal(server.name));
  const problem = $derived(outcome?.kind === "failed" ? outcome.problem : null);
  const place = $derived(launch ? reveal(placeOf(launch)) : "");
</script>

<div>
  <Row label={!obstacle} title={name} detail={obstacle ? `It can't be moved. ${obstacle}` : place}>
    {#snippet leading()}
      {#if obstacle}
        <Glyph icon="blocked" tone="neutral" />
      {:else}
        <input type="checkbox" disabled={blocked} bind:checked={chosen} />
      {/if}
    {/snippet}
    {#if problem?.kind === "sign_in"}
      <button disabled={blocked} aria-label="Sign in to {name}" onclick={signIn}>Sign in</button>
    {/if}
  </Row>
  {#if outcome && outcome.kind !== "moved"}
    <p class={["small selectable", { problem }]} role="status">{problem ? "Not moved. " : ""}{sentenceOf(outcome)}</p>
  {/if}
</div>

<style>
  input {
    margin: 0 1px;
  }
  p {
    padding: 0 12px 8px 44px;
    color: var(--accent);
    white-space: pre-line;
  }
  .problem {
    color: var(--caution);
  }
</style>
