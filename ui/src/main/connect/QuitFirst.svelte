<script lang="ts">
  import type { AppView } from "../../bindings/AppView";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";

  const { app }: { app: AppView } = $props();

  $effect(() => {
    // The person may be watching from the other app, so each look leads to another.
    void model.overview;
    model.lookout.lookAgain();
  });
</script>

<Notice
  tone="caution"
  title="Quit {app.name} first"
  detail="While it is open, it can undo changes to its settings. Closing its window isn't enough: choose Quit from its menu or tray icon."
/>
