/** An attachment: puts the keyboard on an element as it appears. */
export function takeFocus(element: HTMLElement): void {
  element.focus({ preventScroll: true });
}
