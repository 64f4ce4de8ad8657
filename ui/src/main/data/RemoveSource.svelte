<!-- @component The button that removes a source, and its question. -->
<script lang="ts">
  import type { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";

  interface Props {
    source: { name: string; title: string };
    /** What becomes of what it holds. */
    fate: string;
    action: Action;
    /** Erases what Keylend would otherwise keep, once the source has gone. */
    erase?: () => Promise<unknown>;
  }
  const { source, fate, action, erase }: Props = $props();

  let asking = $state(false);
  let askingToErase = $state(false);

  async function remove(eraseToo?: Props["erase"]): Promise<void> {
    // The page goes as soon as its source does.
    const news = { title: `${source.title} was removed`, detail: eraseToo ? "Its records were erased." : fate };
    await owner.removeSource(source.name);
    await eraseToo?.();
    model.go({ page: "data" }, news);
    await model.refresh();
  }
</script>

<button class="danger leading" onclick={() => (asking = true)}>Remove from Keylend</button>
{#if asking}
  <Confirm
    title="Remove {source.title} from Keylend?"
    detail="AI apps lose access to it at once. {fate}"
    verb="Remove"
    confirm={() => action.run(() => remove())}
    close={() => (asking = false)}
  >
    {#if erase}
      <button type="button" onclick={() => ([asking, askingToErase] = [false, true])}>Erase its records too…</button>
    {/if}
  </Confirm>
{:else if askingToErase}
  <Confirm
    title="Erase every record of {source.title}?"
    detail="It is removed from Keylend, and its records and their history are gone for good."
    verb="Remove and erase"
    confirm={() => action.run(() => remove(erase))}
    close={() => (askingToErase = false)}
  />
{/if}
