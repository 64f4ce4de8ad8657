<script lang="ts">
  import type { AccountToken } from "../../bindings/AccountToken";
  import type { Choices } from "../../bindings/Choices";
  import StatusPill from "../access/StatusPill.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Fold from "../parts/Fold.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { describeToken, TOKEN_LIMIT, TOKEN_STATUS } from "./describe";

  interface Props {
    tokens: AccountToken[];
    choices: Choices;
    busy: boolean;
    revoke: (token: AccountToken) => void;
  }
  const { tokens, choices, busy, revoke }: Props = $props();

  const current = $derived(tokens.filter(({ state }) => state === "live" || state === "revoking"));
  const past = $derived(tokens.filter((token) => !current.includes(token)));
  let revoking: AccountToken | null = $state.raw(null);
</script>

{#snippet rows(tokens: AccountToken[])}
  {#each tokens as token (token.id)}
    <Row title={token.name} detail={describeToken(token, choices)}>
      <StatusPill status={TOKEN_STATUS[token.state]} />
      {#if token.state === "live"}
        <button aria-label="Revoke {token.name}" disabled={busy} onclick={() => (revoking = token)}>Revoke</button>
      {/if}
    </Row>
  {/each}
{/snippet}

<Group title="Tokens in use: {current.length} of {TOKEN_LIMIT}">
  {@render rows(current)}
  {#if current.length === 0}
    <Row title="No AI app holds a token" detail="Each one that you share this account with gets its own." />
  {/if}
  {#if past.length > 0}<Fold title="Ended or revoked ({past.length})">{@render rows(past)}</Fold>{/if}
</Group>

{#if revoking}
  {const token = $derived(revoking)}
  <Confirm
    title="Revoke the token “{token.name}”?"
    detail={token.accessId
      ? "That AI app loses your prorm account at once, until you renew its access."
      : "Whatever holds it loses your prorm account. This can't be undone."}
    verb="Revoke"
    confirm={() => revoke(token)}
    close={() => (revoking = null)}
  />
{/if}
