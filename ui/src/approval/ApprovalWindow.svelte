<script lang="ts">
  import { onMount } from "svelte";
  import type { Agenda } from "../bindings/Agenda";
  import Approved from "./Approved.svelte";
  import { answer, endPractice, listedRows, pauseAsker, watchQueue } from "./commands";
  import { PRACTICE } from "./practice";
  import Question from "./Question.svelte";

  let agenda: Agenda = $state.raw({ requests: [], practice: false });
  const unanswered = $derived(agenda.requests.filter((request) => !request.approved));
  const uncollected = $derived(agenda.requests.filter((request) => request.approved && !request.callerWaiting));

  onMount(() => void watchQueue((latest) => (agenda = latest)));
</script>

<!-- Keyed, so that each request starts afresh: unarmed, with nothing typed and the focus on refusal. -->
{#each unanswered.slice(0, 1) as request (request.id)}
  <Question
    prompt={request.prompt}
    waiting={unanswered.length}
    uncollected={uncollected.length}
    readRows={(sample, offset) => listedRows(request, sample, offset)}
    approve={(typedName) => answer(request, "approve", typedName)}
    decline={() => answer(request, "decline")}
    pause={() => pauseAsker(request)}
  />
{:else}
  {#each uncollected.slice(0, 1) as request (request.id)}
    <Approved {request} others={uncollected.length - 1} />
  {:else}
    {#if agenda.practice}
      <Question prompt={PRACTICE} practice approve={endPractice} decline={endPractice} />
    {/if}
  {/each}
{/each}
