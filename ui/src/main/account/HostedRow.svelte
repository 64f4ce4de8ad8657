<!-- @component The way to a hosted assistant's token, by way of signing in if that is needed. -->
<script lang="ts">
  import { model } from "../model.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import SignIn from "./SignIn.svelte";

  const able = $derived(model.overview.account?.managesTokens ?? false);
  let signingIn = $state(false);

  function begin(): void {
    if (able) model.go({ page: "hosted" });
  }
</script>

<Row
  title="A hosted assistant"
  detail={able
    ? "One that runs online. It can reach only your prorm account"
    : "One that runs online. It needs a prorm account, added with a console or CLI token"}
>
  {#snippet leading()}<Tile icon="globe" />{/snippet}
  <button aria-label="Set up a hosted assistant" onclick={() => (able ? begin() : (signingIn = true))}>Set up</button>
</Row>

{#if signingIn}<SignIn done={begin} close={() => (signingIn = false)} />{/if}
