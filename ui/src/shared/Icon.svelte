<script module lang="ts">
  const RING = "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0";
  const PATHS = {
    alert: "M10.3 4.5 2.9 17.5a2 2 0 0 0 1.7 3h14.8a2 2 0 0 0 1.7-3L13.7 4.5a2 2 0 0 0-3.4 0ZM12 9.5v4M12 17h.01",
    bin: "M4 7h16M9.5 7V4h5v3M6 7l.9 12a2 2 0 0 0 2 1.8h6.2a2 2 0 0 0 2-1.8L18 7M10 11v6M14 11v6",
    blocked: `${RING}M5.7 5.7l12.6 12.6`,
    book: "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5v13",
    chat: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4ZM8 9h8M8 12.5h5",
    check: `${RING}M8 12.3l2.8 2.7L16 9.5`,
    chevron: "m9.5 6 6 6-6 6",
    clock: `${RING}M12 7v5l3 2`,
    cloud: "M7 19a4.5 4.5 0 0 1-.9-8.9 6 6 0 0 1 11.6-1A5 5 0 0 1 17 19Z",
    cross: `${RING}M9 9l6 6M15 9l-6 6`,
    data: "M20 6c0 1.7-3.6 3-8 3S4 7.7 4 6s3.6-3 8-3 8 1.3 8 3v12c0 1.7-3.6 3-8 3s-8-1.3-8-3V6M20 12c0 1.7-3.6 3-8 3s-8-1.3-8-3",
    globe: `${RING}M3 12h18M12 3c5 5 5 13 0 18-5-5-5-13 0-18`,
    info: `${RING}M12 11v5M12 8h.01`,
    key: "M13 8.5a4.75 4.75 0 1 1-9.5 0 4.75 4.75 0 0 1 9.5 0M11.7 11.9l8.3 8.3M18.5 18.7l-2 2M15.5 15.7l-2 2",
    minus: `${RING}M8 12h8`,
    page: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8ZM14 3v5h5M9 13h6M9 17h4",
    pause: `${RING}M10 9v6M14 9v6`,
    person: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4.5 20c1.2-3 4-4.5 7.5-4.5s6.3 1.5 7.5 4.5",
    plug: "M9 3v4.5M15 3v4.5M6 7.5h12V11a6 6 0 0 1-12 0ZM12 17v4",
    plus: "M12 5v14M5 12h14",
    send: "M21 3 10.5 13.5M21 3l-6.5 18-4-7.5L3 9.5Z",
    sheet: "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2ZM4 9.5h16M4 14.8h16M10 4v16",
    shield: "M12 3 4.5 6v6c0 4.3 3 7.5 7.5 9 4.5-1.5 7.5-4.7 7.5-9V6ZM9 12l2.2 2.2L15 10",
    steps:
      "M4 3.5h6a1 1 0 0 1 1 1v4a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1v-4a1 1 0 0 1 1-1ZM15 14.5h5a1 1 0 0 1 1 1v4a1 1 0 0 1-1 1h-5a1 1 0 0 1-1-1v-4a1 1 0 0 1 1-1ZM7 9.5v5a3 3 0 0 0 3 3h4",
  };
  export type IconName = keyof typeof PATHS;
</script>

<script lang="ts">
  const { name, size = 18 }: { name: IconName; size?: number } = $props();
</script>

<svg viewBox="0 0 24 24" width={size} height={size} aria-hidden="true"><path d={PATHS[name]} /></svg>

<style>
  svg {
    display: block;
    flex: none;
    fill: none;
    stroke: currentColor;
    /* WebKit would zoom a length twice. */
    stroke-width: 7.5%;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
</style>
