// WebDriver measures where a control is and then clicks that spot. A notice that appears in between moves the control,
// and the click is lost or lands on a neighbour. These two run in the page, so that a miss does nothing and is known.

/** Until `disarm`, the pointer reaches nothing but `control`. */
export function arm(control) {
  window.guardedClick?.armed.abort();
  const armed = new AbortController();
  const parts = [control, ...(control.labels ?? [])];
  const click = (window.guardedClick = { armed, hasLanded: false });
  const guard = (event) => {
    if (!event.composedPath().some((part) => parts.includes(part))) {
      event.stopImmediatePropagation();
      event.preventDefault();
    } else if (event.type === "click") {
      click.hasLanded = true;
      armed.abort();
    }
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    addEventListener(type, guard, { capture: true, signal: armed.signal });
}

/** Whether the control was clicked. */
export function disarm() {
  window.guardedClick.armed.abort();
  return window.guardedClick.hasLanded;
}
