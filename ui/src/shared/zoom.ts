import { invoke } from "@tauri-apps/api/core";

const KEY = "zoom";
const STEPS: Partial<Record<string, number>> = { "+": 0.2, "=": 0.2, "-": -0.2 };

/** Both windows share it, and it outlasts them. */
export function zoomLevel(): number {
  return Number(localStorage.getItem(KEY)) || 1;
}

function zoomTo(level: number): void {
  const value = Math.min(Math.max(Math.round(level * 10) / 10, 0.6), 4);
  localStorage.setItem(KEY, String(value));
  void invoke("plugin:webview|set_webview_zoom", { value });
}

export function followZoomKeys(): void {
  if (zoomLevel() !== 1) zoomTo(zoomLevel());
  addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    const step = STEPS[key];
    if ((ctrlKey || metaKey) && (step || key === "0")) zoomTo(step ? zoomLevel() + step : 1);
  });
}
