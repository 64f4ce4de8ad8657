<script lang="ts">
  const { label = "Waiting for prorm…" }: { label?: string } = $props();
</script>

<span class="small muted" role="status">{label}</span>

<style>
  span {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  span::before {
    content: "";
    flex: none;
    width: 12px;
    height: 12px;
    border: 2px solid var(--line);
    border-top-color: var(--accent);
    border-radius: 50%;
    animation: turn 900ms linear infinite;
  }
  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
</style>
