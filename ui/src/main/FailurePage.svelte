<script lang="ts">
  import type { Problem } from "../bindings/Problem";
  import { Action } from "../shared/action.svelte";
  import Logo from "../shared/Logo.svelte";
  import { model } from "./model.svelte";
  import ProblemNotice from "./parts/ProblemNotice.svelte";
  import DoctorPage from "./settings/DoctorPage.svelte";

  const { problem }: { problem: Problem } = $props();

  const action = new Action();
  let isChecking = $state(false);
</script>

{#if isChecking}
  <section><DoctorPage back={() => (isChecking = false)} /></section>
{:else}
  <main>
    <Logo size={64} />
    <h1>Keylend can't read its own records</h1>
    <p class="muted">Until it can, every request from an AI app is refused. Your data has not been touched.</p>
    <div><ProblemNotice {problem} /></div>
    <button class="primary" disabled={action.busy} onclick={() => action.run(() => model.open())}>Try again</button>
    <button class="quiet" onclick={() => (isChecking = true)}>Something's wrong?</button>
  </main>
{/if}

<style>
  section {
    display: grid;
    grid-template: 100% / 100%;
    height: 100%;
  }
  main {
    display: grid;
    grid-template-columns: minmax(0, 520px);
    place-content: safe center;
    justify-items: center;
    gap: 8px;
    height: 100%;
    padding: 24px;
    overflow-y: auto;
  }
  p {
    max-width: 380px;
    text-align: center;
  }
  div {
    width: 100%;
    margin: 16px 0;
  }
</style>
