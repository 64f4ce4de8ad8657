<script lang="ts">
  import type { Draft } from "../connect/draft.svelte";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import { lastUseOf, TOKEN_LIMIT } from "./describe";
  import type { TokenLimit } from "./limit.svelte";

  const { limit, draft }: { limit: TokenLimit; draft?: Draft } = $props();

  function showTokens(): void {
    const back = { ...model.route, draft };
    model.go({ page: "account", back });
  }
</script>

{#if limit.question}
  {const { displaced, proceed } = $derived(limit.question)}
  <Confirm
    title="End “{displaced.name}” to make room?"
    detail="prorm allows {TOKEN_LIMIT} tokens at a time. A new one ends this one, which has gone longest without use, and whatever holds it stops working. {lastUseOf(
      displaced,
    )}"
    verb="End it and continue"
    confirm={proceed}
    close={() => (limit.question = null)}
  >
    <button type="button" onclick={showTokens}>See all tokens</button>
  </Confirm>
{/if}
