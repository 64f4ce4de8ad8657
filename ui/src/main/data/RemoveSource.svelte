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
  }
  const { source, fate, action }: Props = $props();

  let asking = $state(false);

  async function remove(): Promise<void> {
    // The page goes as soon as its source does.
    const news = { title: `${source.title} was removed`, detail: fate };
    await owner.removeSource(source.name);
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
    confirm={() => action.run(remove)}
    close={() => (asking = false)}
  />
{/if}
