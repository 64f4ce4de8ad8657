<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import type { AccessView } from "../../bindings/AccessView";
  import { Action } from "../../shared/action.svelte";
  import { counted } from "../../shared/words";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Progress from "../parts/Progress.svelte";
  import Row from "../parts/Row.svelte";
  import { Checkup } from "./checkup.svelte";
  import { remedyFor, type Remedy } from "./fixes";

  /** `back` is for when there is no sidebar to leave by. */
  const { back }: { back?: () => void } = $props();

  const action = new Action();
  const checkup = new Checkup();
  const { findings, isRunning } = $derived(checkup);
  const subjects = $derived([...new Set(findings?.map(({ subject }) => subject))]);
  const troubles = $derived(findings?.filter(({ ok }) => !ok).length ?? 0);
  const unaware = $derived(model.overview.accesses.find(({ id }) => model.awaitingRestart.has(id)));
  let isShown = true;
  let againButton: HTMLElement | undefined = $state();

  /** These can change while the page is shown: from the sidebar, the tray, a reminder or an AI app. */
  const standings = $derived([model.overview.paused, ...model.overview.accesses.map(standingOf)].join());

  function standingOf({ standing, holder, lastContactAt }: AccessView): string {
    return [standing, holder.kind === "app" && holder.entry.kind, lastContactAt !== null].join();
  }

  $effect(() => {
    void standings;
    void untrack(() => checkup.run());
  });

  onDestroy(() => {
    isShown = false;
    checkup.stop();
  });

  function dismiss(id: string): void {
    againButton?.focus();
    model.awaitingRestart.delete(id);
  }

  async function apply({ run, mends }: Remedy): Promise<void> {
    const earlier = standings;
    await run();
    if (!mends) return;
    await model.refresh();
    if (!isShown) return;
    // The button that has the focus is about to go.
    againButton?.focus();
    if (standings === earlier) void checkup.run();
  }
</script>

<Page
  title="Something's wrong?"
  subtitle="Keylend checks each step from your AI apps to your data. Checking changes nothing."
  problem={action.problem ?? checkup.problem}
>
  {#if isRunning}
    <Progress label="Checking… This can take a minute if something doesn't answer." />
  {:else if !findings}
    {#if !checkup.problem}<Notice tone="neutral" title="The check was stopped" />{/if}
  {:else if troubles > 0}
    <Notice tone="caution" title="{counted(troubles, 'thing')} {troubles === 1 ? 'needs' : 'need'} your attention" />
  {:else if unaware}
    <Notice tone="neutral" title="One more step in {unaware.name}" detail={model.toReload(unaware)}>
      <button onclick={() => dismiss(unaware.id)}>Dismiss</button>
    </Notice>
  {:else}
    <Notice
      tone="good"
      title="Everything is working"
      detail="If an AI app still can't reach your data, quit it and open it again. History shows what it was refused."
    />
  {/if}
  {#each subjects as subject (subject)}
    <Group title={subject}>
      {#each findings?.filter((finding) => finding.subject === subject) ?? [] as { ok, detail, fix }, index (index)}
        <div class="finding">
          <Glyph icon={ok ? "check" : "alert"} tone={ok ? "good" : "caution"} />
          <p class={["selectable", { "small muted": ok }]}>
            <span class="visually-hidden">{ok ? "Fine:" : "Problem:"}</span>
            {detail}
          </p>
          {#if fix}
            {const remedy = $derived(remedyFor(fix))}
            <button
              class="primary"
              aria-label="{remedy.label}: {subject}"
              aria-disabled={action.busy}
              onclick={() => action.run(() => apply(remedy))}
            >
              {remedy.label}
            </button>
          {/if}
        </div>
      {/each}
    </Group>
  {/each}
  {#if !isRunning}
    <Group title="Practice">
      <Row title="See how Keylend asks you" detail="A practice request that changes nothing.">
        <button onclick={() => action.run(owner.startPractice)}>Practise</button>
      </Row>
    </Group>
  {/if}
  {#snippet footer()}
    {#if back}<button class="leading" onclick={back}>Back</button>{/if}
    <button bind:this={againButton} onclick={() => (isRunning ? checkup.stop() : checkup.run())}>
      {isRunning ? "Cancel" : "Check again"}
    </button>
  {/snippet}
</Page>

<style>
  .finding {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 12px;
    min-height: 36px;
    padding: 6px 12px;
  }
  p {
    flex: 1 1 140px;
    overflow-wrap: anywhere;
  }
</style>
