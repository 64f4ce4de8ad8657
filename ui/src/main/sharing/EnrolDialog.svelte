<script lang="ts">
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import Field from "./Field.svelte";

  const { close }: { close: () => void } = $props();

  const action = new Action();
  let ticket = $state("");

  async function enrol(): Promise<void> {
    const { url } = await model.after(owner.enrol(ticket));
    model.go({ page: "enrolment", url }, { title: "This computer is enrolled" });
  }
</script>

<Dialog
  title="Enrol this computer"
  detail="Paste the ticket that the server's owner made for you. It works once, and ties your sign-in to a key in this computer's keychain."
  submit={() => action.run(enrol)}
  busy={action.busy}
  {close}
>
  <Field label="Ticket" secret bind:value={ticket} />
  {#if action.problem}<ProblemNotice problem={action.problem} />{/if}
  {#snippet leading()}
    {#if action.busy}<Progress label="Checking with the server…" />{/if}
  {/snippet}
  {#snippet buttons()}
    <button class="primary" disabled={action.busy || ticket.trim() === ""}>Enrol</button>
  {/snippet}
</Dialog>
