<!-- @component Made once, after the first connection. It is in the sidebar, so that nothing on the page moves. -->
<script lang="ts">
  import { model } from "../model.svelte";
  import { isChangeable } from "../status";
  import { login } from "./login.svelte";

  const isConnected = $derived(model.overview.accesses.some(isChangeable));
  $effect(() => {
    if (isConnected) void login.offerOnce();
  });
</script>

{#if login.isOffered && isConnected}
  <section class="card small" aria-label="Start at login">
    <p>Open Keylend when you log in, so it can remind you before access ends?</p>
    {#if login.action.problem}<p role="alert">{login.action.problem.message}</p>{/if}
    <div>
      <button aria-label="Yes, start at login" onclick={() => login.set(true)}>Yes</button>
      <button onclick={() => (login.isOffered = false)}>No thanks</button>
    </div>
  </section>
{/if}

<style>
  section {
    display: grid;
    flex: none;
    gap: 8px;
    margin: 0 4px 8px;
    padding: 8px;
  }
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
  }
  button {
    flex: auto;
    padding-inline: 8px;
  }
</style>
