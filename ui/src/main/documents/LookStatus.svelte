<!-- @component How a look at a folder is going, when there is something to say. -->
<script lang="ts" generics="T">
  import Notice from "../parts/Notice.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Meter from "../sheets/Meter.svelte";
  import type { Look } from "./looking.svelte";

  const { look }: { look: Look<T> } = $props();
</script>

{#if look.jobs.headway}
  <div class="card"><Meter headway={look.jobs.headway} /><button onclick={() => look.jobs.stop()}>Cancel</button></div>
{:else if look.reading.problem}
  <ProblemNotice problem={look.reading.problem} retry={() => look.again()} />
{:else if look.wasStopped}
  <Notice tone="neutral" title="You stopped it before the folder had been read">
    <button onclick={() => look.again()}>Carry on</button>
  </Notice>
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    gap: 12px;
    padding: 8px 12px;
  }
</style>
