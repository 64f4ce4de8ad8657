<script lang="ts">
  import type { AppView } from "../../bindings/AppView";
  import Notice from "../parts/Notice.svelte";
  import { watchForQuit } from "../quitting.svelte";

  const { app }: { app: AppView } = $props();

  watchForQuit(() => true);
</script>

<Notice
  tone="caution"
  title="Quit {app.name} first"
  detail="While it is open, it can undo changes to its settings. Closing its window isn't enough: choose Quit from its menu or tray icon."
/>
