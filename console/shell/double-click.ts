/**
 * Makes a double click one click, everywhere. Its second half would repeat an action, or land on whatever has taken
 * the button's place, such as the Done that closes a link that is shown only once. Controls that are meant to be
 * pressed in quick succession go inside an element with `data-repeats`.
 */
export function ignoreSecondClicks(): void {
  addEventListener(
    'click',
    (event) => {
      if (event.detail < 2 || (event.target as Element).closest('[data-repeats]')) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}
