<!-- @component An approval that waits for its AI app to call again. Until then it can be taken back. -->
<script lang="ts">
  import type { Request } from "../bindings/Request";
  import { Action } from "../shared/action.svelte";
  import { answer } from "./commands";
  import Panel from "./Panel.svelte";

  const { request, others }: { request: Request; others: number } = $props();

  const action = new Action();
  const takeBack = (): void => void action.run(() => answer(request, "decline"));
  const notes = $derived([
    "It stopped waiting before you answered. Your approval lasts at least two minutes.",
    ...(others > 0 ? [`${others} more ${others === 1 ? "is" : "are"} approved and waiting too.`] : []),
  ]);
</script>

<Panel
  title="Approved, not done yet: tell {request.prompt.asker} to continue"
  {notes}
  problem={action.problem}
  refuse={takeBack}
>
  <p class="card small">{request.prompt.question}</p>
  {#snippet footer()}
    <button onclick={takeBack}>Take back approval</button>
  {/snippet}
</Panel>

<style>
  p {
    margin-bottom: 8px;
    padding: 10px 12px;
  }
  button {
    justify-self: start;
  }
</style>
