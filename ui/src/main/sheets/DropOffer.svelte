<!-- @component The invitation to add a spreadsheet. -->
<script lang="ts">
  import Tile from "../parts/Tile.svelte";
  import { intake } from "./intake.svelte";

  /** `roomy` is for a page with nothing else on it. */
  const { roomy }: { roomy: boolean } = $props();
</script>

<section class={{ roomy }}>
  {#if roomy}<Tile icon="sheet" size={44} />{/if}
  <div>
    <h2>Drop a spreadsheet here</h2>
    <p class="small muted">Excel or CSV files, or a folder of them.</p>
  </div>
  <span>
    <button class="primary" onclick={() => intake.choose(false)}>Choose spreadsheets…</button>
    <button onclick={() => intake.choose(true)}>Choose a folder…</button>
  </span>
</section>

<style>
  section {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: 12px 8px;
    padding: 12px;
    border: 1px dashed var(--outline);
    border-radius: 10px;
  }
  .roomy {
    flex-direction: column;
    padding-block: 20px;
    text-align: center;
  }
  .roomy h2 {
    margin-bottom: 4px;
    font-size: 16px;
  }
  span {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }
</style>
