import { invoke } from "@tauri-apps/api/core";

const KEY = "zoom";
const STEPS: Partial<Record<string, number>> = { "+": 0.2, "=": 0.2, "-": -0.2 };

let applied = 1;

/** Both windows share it, and it outlasts them. */
export function zoomLevel(): number {
  return Number(localStorage.getItem(KEY)) || 1;
}

/** The other window may have changed it. */
export function applyZoom(): void {
  if (applied === zoomLevel()) return;
  applied = zoomLevel();
  void invoke("plugin:webview|set_webview_zoom", { value: applied });
}

function zoomTo(level: number): void {
  localStorage.setItem(KEY, String(Math.min(Math.max(Math.round(level * 10) / 10, 0.6), 4)));
  applyZoom();
}

export function followZoomKeys(): void {
  applyZoom();
  addEventListener("focus", applyZoom);
  addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    const step = STEPS[key];
    if ((ctrlKey || metaKey) && (step || key === "0")) zoomTo(step ? zoomLevel() + step : 1);
  });
}
