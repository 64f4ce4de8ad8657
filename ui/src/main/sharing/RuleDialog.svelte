<script lang="ts">
  import type { RuleOrder } from "../../bindings/RuleOrder";
  import { Action } from "../../shared/action.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import Field from "./Field.svelte";

  const { add, close }: { add: (rule: RuleOrder) => Promise<void>; close: () => void } = $props();

  const action = new Action();
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  let range = $state("");
  let hours = $state("");
</script>

<Dialog
  title="Add an access rule"
  detail="Give addresses, hours or both. At first it only reports, in the server's History, what it would keep out."
  submit={() => action.run(() => add({ range, hours, timeZone }).then(close))}
  busy={action.busy}
  {close}
>
  <Field label="Addresses to allow" placeholder="192.168.1.0/24" bind:value={range} />
  <Field label="Hours to allow ({timeZone})" placeholder="08:00-18:00" bind:value={hours} />
  {#if action.problem}<ProblemNotice problem={action.problem} />{/if}
  {#snippet leading()}
    {#if action.busy}<Progress label="Waiting…" />{/if}
  {/snippet}
  {#snippet buttons()}
    <button class="primary" disabled={action.busy || `${range}${hours}`.trim() === ""}>Add rule</button>
  {/snippet}
</Dialog>
