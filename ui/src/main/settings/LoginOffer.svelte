<!-- @component Made once, after the first connection. It is in the sidebar, so that nothing on the page moves. -->
<script lang="ts">
  import { model } from "../model.svelte";
  import { isChangeable } from "../status";
  import { focusPage } from "./focus";
  import { login } from "./login.svelte";

  const isConnected = $derived(model.overview.accesses.some(isChangeable));
  $effect(() => {
    if (isConnected) void login.offerOnce();
  });

  async function accept(): Promise<void> {
    await login.set(true);
    if (!login.isOn) return;
    model.news = { title: "Keylend will start when you log in" };
    focusPage();
  }

  function decline(): void {
    login.isOffered = false;
    focusPage();
  }
</script>

{#if login.isOffered && isConnected}
  <section class="card small" aria-label="Start at login" {@attach (card) => card.scrollIntoView({ block: "nearest" })}>
    <p>Open Keylend when you log in, so it can remind you before access ends?</p>
    {#if login.action.problem}<p role="alert">{login.action.problem.message}</p>{/if}
    <div>
      <button aria-label="Yes, start at login" onclick={accept}>Yes</button>
      <button onclick={decline}>No thanks</button>
    </div>
  </section>
{/if}

<style>
  section {
    display: grid;
    flex: none;
    gap: 8px;
    margin: 8px 4px;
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
