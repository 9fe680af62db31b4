let finish: (() => boolean) | undefined;

/** Watches for the end of an HTML drag. Some lists reorder while it passes over them, and take no drop. */
export function watchDrop(): void {
  finish?.();
  let took = false;
  const note = (): void => {
    took = true;
  };
  const observer = new MutationObserver(note);
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  addEventListener('drop', note, true);
  finish = () => {
    observer.disconnect();
    removeEventListener('drop', note, true);
    return took;
  };
}

/** Whether anything has come of the drag since `watchDrop`. */
export function dropTook(): boolean | undefined {
  return finish?.();
}
