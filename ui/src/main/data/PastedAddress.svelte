<!-- @component Filling the form from a URL. The box empties once it is read, since it may hold the password. -->
<script lang="ts">
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import type { AddressForm } from "./address.svelte";

  const { form }: { form: AddressForm } = $props();

  const action = new Action();
  let pasted = $state("");
  let filled = $state(false);

  function read(): void {
    if (pasted.trim() === "") return;
    filled = false;
    void action.run(async () => {
      form.fill(await owner.readDatabaseUrl(pasted));
      [pasted, filled] = ["", true];
    });
  }

  function oninput(event: Event & { currentTarget: HTMLInputElement }): void {
    pasted = event.currentTarget.value;
    if (event instanceof InputEvent && event.inputType.startsWith("insertFrom")) read();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== "Enter") return;
    event.preventDefault();
    read();
  }
</script>

<div class="small">
  <input
    type="text"
    aria-label="Connection URL"
    placeholder={filled ? "Filled in below" : "Paste a URL, such as postgres://user@host/database"}
    autocomplete="off"
    spellcheck="false"
    value={pasted}
    {oninput}
    {onkeydown}
  />
  <button type="button" disabled={pasted.trim() === ""} onclick={read}>Fill in</button>
  {#if action.problem}<p role="alert">{action.problem.message}</p>{/if}
  <span class="visually-hidden" role="status">{filled ? "The form was filled in." : ""}</span>
</div>

<style>
  div {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 6px;
  }
  p {
    grid-column: 1 / -1;
    color: var(--caution);
  }
</style>
