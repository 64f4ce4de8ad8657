<script lang="ts">
  import { onMount } from "svelte";
  import type { Prompt } from "../bindings/Prompt";
  import type { Sample } from "../bindings/Sample";
  import { Action } from "../shared/action.svelte";
  import { takeFocus } from "../shared/focus";
  import { hostOf } from "../shared/words";
  import AllRows from "./AllRows.svelte";
  import Arguments from "./Arguments.svelte";
  import { Arming } from "./arming.svelte";
  import Details from "./Details.svelte";
  import Panel from "./Panel.svelte";
  import RecordCard from "./RecordCard.svelte";
  import SampleRows from "./SampleRows.svelte";
  import { approvalOf } from "./wording";

  /** Later tables start folded, so that the list of them can be taken in. */
  const UNFOLDED_SAMPLES = 2;

  interface Props {
    prompt: Prompt;
    /** Unanswered requests, counting this one. */
    waiting?: number;
    /** Approved requests that their AI app has yet to come back for. */
    uncollected?: number;
    practice?: boolean;
    readRows?: (sample: number, offset: number) => Promise<Sample>;
    approve: (typedName: string | null) => Promise<void>;
    decline: () => Promise<void>;
    pause?: () => Promise<void>;
  }
  const { prompt, waiting = 1, uncollected = 0, practice = false, readRows, approve, decline, pause }: Props = $props();

  const action = new Action();
  const arming = new Arming();
  onMount(() => arming.start());

  let typed = $state("");
  const named = $derived(prompt.nameToType === null || typed.trim().toLowerCase() === prompt.nameToType.toLowerCase());
  const ready = $derived(arming.armed && named);
  const label = $derived(approvalOf(prompt));

  /** The number of the sample whose rows fill the window, and of the one that last did. */
  let browsing: number | null = $state(null);
  let browsed: number | null = $state(null);

  /** The window changes size, which may bring the approving button under the pointer. */
  function browse(sample: number | null): void {
    [browsed, browsing] = [browsing, sample];
    arming.restart();
  }

  const refuse = (): void => void action.run(decline);

  function allow(): void {
    if (ready) void action.run(() => approve(prompt.nameToType === null ? null : typed.trim()));
  }

  /** A press that comes too early starts the second again, so a run of clicks never gets through. */
  function press(): void {
    if (!arming.armed) arming.restart();
  }
</script>

<Panel
  title={prompt.question}
  notes={browsing === null ? prompt.notes : []}
  problem={action.problem}
  wide={browsing !== null}
  {refuse}
>
  {#snippet banner()}
    {#if practice}
      <p class="banner marked small"><strong>Practice request</strong></p>
    {/if}
    {#if prompt.server}
      <p class="banner marked small"><strong>For the server at {hostOf(prompt.server)}</strong></p>
    {/if}
    {#if waiting > 1 && pause}
      <div class="banner small">
        <strong>{waiting} requests waiting</strong>
        {#if !prompt.server}
          <button class="quiet" onclick={() => action.run(pause)}><span>Pause {prompt.asker}</span></button>
        {/if}
      </div>
    {/if}
    {#if uncollected > 0}
      <p class="banner small muted">{uncollected} approved, not done yet: tell your AI app to continue</p>
    {/if}
  {/snippet}

  {#if prompt.record}<RecordCard record={prompt.record} />{/if}
  {#each prompt.samples as sample, index (index)}
    {#if browsing === null}
      <SampleRows
        {sample}
        folded={index >= UNFOLDED_SAMPLES && prompt.samples.length > UNFOLDED_SAMPLES + 1}
        returned={browsed === index}
        showAll={prompt.listing === null ? undefined : () => browse(index)}
      />
    {:else if browsing === index && readRows}
      <AllRows {sample} read={(offset) => readRows(index, offset)} back={() => browse(null)} />
    {/if}
  {/each}
  {#if browsing === null}
    {#if prompt.unpreviewed}<Arguments {prompt} />{:else}<Details {prompt} />{/if}
  {/if}

  {#snippet footer()}
    {#if prompt.nameToType !== null}
      <label class="small">
        <span>To go ahead, type <strong class="selectable">{prompt.nameToType}</strong></span>
        <input type="text" bind:value={typed} autocomplete="off" autocapitalize="off" spellcheck="false" />
      </label>
    {/if}
    <div class="answers">
      <button class="refuse" onclick={refuse} {@attach takeFocus}>Don't allow</button>
      <button
        class={prompt.verb === "confirm" ? "primary" : "destroy"}
        aria-disabled={!ready}
        onpointerdown={press}
        onkeydown={(event) => (event.key === " " || event.key === "Enter") && press()}
        onclick={allow}
      >
        {label}
      </button>
    </div>
    <span class="visually-hidden" role="status">{ready ? `“${label}” is now available.` : ""}</span>
  {/snippet}
</Panel>

<style>
  .banner {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 8px;
    min-height: 40px;
    padding: 0 12px 0 20px;
    border-bottom: 1px solid var(--line);
    background: var(--sidebar);
  }
  .marked {
    background: var(--accent-tint);
    color: var(--accent);
  }
  .banner button {
    max-width: 60%;
  }
  .banner span {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  label {
    display: grid;
    gap: 6px;
  }
  .answers {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 184px));
    justify-content: end;
    gap: 12px;
  }
  .answers button {
    min-height: 36px;
    padding: 0 4px;
    font-size: 14px;
  }
  /* Shown however the focus came, since Enter will press it. */
  .refuse:focus {
    outline: 2px solid var(--accent);
    outline-offset: 2px;
  }
</style>
