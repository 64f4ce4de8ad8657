import { mount, type Component } from "svelte";
import "../styles/base.css";
import { followZoomKeys } from "./zoom";

export function launch(page: Component): void {
  followZoomKeys();
  // The browser's menu offers Back and Reload, which make no sense here. Text keeps its Copy and Paste.
  window.addEventListener("contextmenu", (event) => {
    if (!(event.target instanceof Element && event.target.closest("input, textarea, .selectable")))
      event.preventDefault();
  });
  mount(page, { target: document.body });
}
