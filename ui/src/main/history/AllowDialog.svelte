<!-- @component Asking before an AI app is lent, for an hour, what a refused call lacked. -->
<script lang="ts">
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";

  interface Props {
    line: number;
    offer: string;
    done: () => Promise<void>;
    close: () => void;
  }
  const { line, offer, done, close }: Props = $props();

  const action = new Action();

  async function allow(): Promise<void> {
    await model.after(owner.allowForAnHour(line, offer));
    await done();
    close();
  }
</script>

<Dialog title="Allow this for an hour?" detail={offer} busy={action.busy} {close}>
  {#if action.problem}
    <ProblemNotice problem={action.problem} />
  {:else}
    <p class="small">Deleting and overwriting still ask you first. You can end this sooner on the AI app's page.</p>
  {/if}
  {#snippet buttons()}
    <button type="button" class="primary" disabled={action.busy} onclick={() => action.run(allow)}>
      Allow for an hour
    </button>
  {/snippet}
</Dialog>
