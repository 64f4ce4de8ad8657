<script lang="ts">
  import { onMount, type Component } from "svelte";
  import type { Choices } from "../bindings/Choices";
  import { painted } from "../shared/painted";
  import AccessPage from "./access/AccessPage.svelte";
  import AppsPage from "./connect/AppsPage.svelte";
  import FailurePage from "./FailurePage.svelte";
  import { model } from "./model.svelte";
  import EndingSoon from "./settings/EndingSoon.svelte";
  import Arrivals from "./sheets/Arrivals.svelte";
  import Sidebar from "./Sidebar.svelte";

  onMount(() => model.start());

  const { route, choices, failure } = $derived(model);
  const access = $derived(route.page === "access" ? model.access(route.id) : undefined);
  /** Most of the window's code, which is read once the first page is on screen. */
  let LaterPages: Component<{ choices: Choices }> | undefined = $state.raw();

  async function readLaterPages(): Promise<void> {
    await painted();
    LaterPages = (await import("./LaterPages.svelte")).default;
  }
</script>

{#if failure}
  <FailurePage problem={failure} />
{:else if choices}
  <div {@attach () => void readLaterPages()}>
    <Sidebar />
    <EndingSoon />
    {#key route}
      {#if access}
        <AccessPage {access} {choices} />
      {:else if route.page === "apps"}
        <AppsPage />
      {:else}
        <LaterPages {choices} />
      {/if}
    {/key}
  </div>
  <Arrivals />
{/if}

<style>
  div {
    display: grid;
    grid-template: auto minmax(0, 1fr) / var(--sidebar-width) minmax(0, 1fr);
    height: 100%;
  }
  div > :global(main) {
    grid-area: 2 / 2;
  }
</style>
