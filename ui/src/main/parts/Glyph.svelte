<script lang="ts">
  import Icon, { type IconName } from "../../shared/Icon.svelte";
  import type { Tone } from "../status";

  const { icon, tone = "good" }: { icon: IconName; tone?: Tone } = $props();
</script>

<span class={tone}><Icon name={icon} size={20} /></span>

<style>
  .good {
    color: var(--accent);
  }
  .caution {
    color: var(--caution);
  }
  .neutral {
    color: var(--muted);
  }
</style>
