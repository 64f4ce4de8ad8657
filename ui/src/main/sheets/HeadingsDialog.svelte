<!-- @component Choosing the row that holds a table's headings. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { SheetView } from "../../bindings/SheetView";
  import Dialog from "../parts/Dialog.svelte";
  import Group from "../parts/Group.svelte";

  interface Props {
    table: SheetView;
    /** 0 for none, and null for Keylend to find it. */
    choose: (row: number | null) => void;
    close: () => void;
  }
  const { table, choose, close }: Props = $props();

  const before = untrack(() => table.correction.headerRow);
  const isListed = untrack(() => !before || table.topRows.some(({ number }) => number === before));
  let picked: number | "automatic" | "typed" = $state(isListed ? (before ?? "automatic") : "typed");
  let typed = $state(isListed ? "" : String(before));
  let form: HTMLElement | undefined = $state();

  const row = $derived.by(() => {
    if (picked === "typed") return /^[1-9]\d{0,8}$/.test(typed.trim()) ? Number(typed) : undefined;
    return picked === "automatic" ? null : picked;
  });

  function submit(): void {
    if (row === undefined) return;
    if (row !== before) choose(row);
    // Closing it this way gives the keyboard back to the button that opened it.
    form?.closest("dialog")?.close();
  }
</script>

<Dialog title="Which row has the headings?" detail="The rows above it are left out." {submit} {close}>
  <div class="small" bind:this={form}>
    <Group>
      <label>
        <input type="radio" name="headings" value="automatic" bind:group={picked} />
        <strong>Automatic</strong>
        {#if before === null && table.headerRow > 0}<span class="muted">Keylend found row {table.headerRow}</span>{/if}
      </label>
      <label>
        <input type="radio" name="headings" value={0} bind:group={picked} />
        <strong>No headings</strong><span class="muted">Every row is data</span>
      </label>
      {#each table.topRows as { number, cells } (number)}
        <label>
          <input type="radio" name="headings" value={number} bind:group={picked} />
          <strong>Row {number}</strong><span>{cells.filter(Boolean).join("  ·  ")}</span>
        </label>
      {/each}
    </Group>
  </div>
  {#snippet leading()}
    <label class="typed small">
      Or type its number
      <input type="text" inputmode="numeric" size="6" bind:value={typed} oninput={() => (picked = "typed")} />
    </label>
  {/snippet}
  {#snippet buttons()}<button class="primary" disabled={row === undefined}>Use this</button>{/snippet}
</Dialog>

<style>
  label {
    display: flex;
    align-items: center;
    gap: 10px;
    min-height: 32px;
    padding: 0 12px;
  }
  .typed {
    padding: 0;
  }
  strong {
    flex: none;
    min-width: 48px;
  }
  span {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: pre;
  }
</style>
