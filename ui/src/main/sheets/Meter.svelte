<!-- @component How far a reading has got. -->
<script lang="ts">
  import type { Headway } from "../../bindings/Headway";

  const { headway, doing = "Reading" }: { headway: Headway; doing?: string } = $props();
</script>

<div class="small">
  <span class="file">{doing} <bdi>{headway.file}</bdi></span>
  <span class="muted" aria-hidden="true">{headway.percent}%</span>
  <progress aria-label="{doing} {headway.file}" max="100" value={headway.percent}></progress>
</div>

<style>
  div {
    display: grid;
    flex: 1;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 4px 12px;
    font-variant-numeric: tabular-nums;
  }
  .file {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  progress {
    grid-column: 1 / -1;
    width: 100%;
    height: 6px;
  }
  @media not (forced-colors: active) {
    progress {
      overflow: hidden;
      border: 0;
      border-radius: 3px;
      appearance: none;
    }
    progress::-webkit-progress-bar {
      background: var(--selected);
    }
    progress::-webkit-progress-value {
      background: var(--accent);
    }
  }
</style>
