<script lang="ts">
  import type { Status } from "../status";

  const { status }: { status: Status } = $props();
</script>

<span class="pill small {status.tone}" role="status">{status.label}</span>

<style>
  .pill {
    display: flex;
    align-items: center;
    gap: 6px;
    padding: 3px 10px;
    border: 1px solid transparent;
    border-radius: 13px;
    background: var(--sidebar);
    color: var(--muted);
    font-weight: 600;
    white-space: nowrap;
  }
  .pill::before {
    content: "";
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: currentColor;
  }
  .good {
    background: var(--accent-tint);
    color: var(--accent);
  }
  .caution {
    background: var(--caution-tint);
    color: var(--caution);
  }
</style>
