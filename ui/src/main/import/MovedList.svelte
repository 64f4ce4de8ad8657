<!-- @component The servers that were moved out of an AI app's settings, and can be put back. -->
<script lang="ts">
  import type { AppView } from "../../bindings/AppView";
  import type { MovedServerView } from "../../bindings/MovedServerView";
  import type { Action } from "../../shared/action.svelte";
  import { reveal } from "../../shared/reveal";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { sentenceOf, type Moving } from "./moving.svelte";

  interface Props {
    app: AppView;
    moved: MovedServerView[];
    moving: Moving;
    action: Action;
    blocked: boolean;
  }
  const { app, moved, moving, action, blocked }: Props = $props();

  let asking: { name: string; about: "putting back" | "forgetting" } | null = $state.raw(null);

  function standingOf({ name, source, isGiven }: MovedServerView): string {
    const outcome = moving.outcomes.get(name);
    if (source === null) return `It has been removed from Keylend, so ${app.name} can't reach it.`;
    if (!isGiven) return `It is not shared with ${app.name}.`;
    return outcome?.kind === "moved" ? sentenceOf(outcome) : `${app.name} reaches it through Keylend.`;
  }

  async function putBack(name: string): Promise<void> {
    const outcomes = await model.after(owner.putBack(app.id, [name]));
    const failure = outcomes.find((outcome) => outcome.kind === "failed");
    if (failure) action.problem = failure.problem;
    else moving.note(outcomes);
  }
</script>

<Group title="Behind Keylend">
  {#each moved as server, at (at)}
    {const { name, source, isGiven } = $derived(server)}
    <Row title={reveal(name)} detail={standingOf(server)}>
      {#snippet leading()}<Glyph icon={isGiven ? "shield" : "alert"} tone={isGiven ? "good" : "caution"} />{/snippet}
      {#if source === null}
        <button aria-label="Forget {name}" onclick={() => (asking = { name, about: "forgetting" })}>Forget</button>
      {:else}
        <button aria-label="Show {name}" onclick={() => model.go({ page: "server", name: source })}>Show</button>
      {/if}
      <button
        disabled={blocked}
        aria-label="Put back {name}"
        onclick={() => (asking = { name, about: "putting back" })}
      >
        Put back
      </button>
    </Row>
  {/each}
</Group>

{#if asking}
  {const { name, about } = $derived(asking)}
  {#if about === "putting back"}
    <Confirm
      title="Put “{reveal(name)}” back in {app.name}?"
      detail="Keylend will no longer ask you before it changes or deletes, and any key goes back into {app.name}'s settings as plain text."
      verb="Put back"
      confirm={() => action.run(() => putBack(name))}
      close={() => (asking = null)}
    />
  {:else}
    <Confirm
      title="Forget “{reveal(name)}”?"
      detail="Keylend erases its copy of the server's settings and keys, so it can no longer be put back."
      verb="Forget"
      confirm={() => action.run(() => model.after(owner.forgetMoved(app.id, [name])))}
      close={() => (asking = null)}
    />
  {/if}
{/if}
