/** Where a sign-in typed and what it pressed, by `data-n` number. */
export interface Filling {
  username?: number;
  password?: number;
  /** Whether the password went into anything but a password field. */
  exposed?: boolean;
  /** The element that was clicked after typing, and those around it. Empty for Enter. */
  pressed?: number[];
}

const numberOf = (element: EventTarget | null): number => Number((element as HTMLElement | null)?.dataset?.n);

/** Tells the server of every change, and keeps the page from going anywhere. */
export function record(username: string, password: string): void {
  const filling: Filling = {};
  const tell = (change: Filling): void => {
    void fetch('/filling', { method: 'POST', body: JSON.stringify(Object.assign(filling, change)) });
  };
  addEventListener('input', ({ target }) => {
    const { value, type } = target as HTMLInputElement;
    if (!value || type === 'checkbox') return;
    // The forms come without the scripts that would enable their buttons.
    for (const button of document.querySelectorAll('button,[type=submit]')) button.removeAttribute('disabled');
    if (password.startsWith(value)) tell({ password: numberOf(target), exposed: type !== 'password' });
    else if (username.startsWith(value) || type === 'number') tell({ username: numberOf(target) });
  });
  const press = (event: Event, path: EventTarget[]): void => {
    event.preventDefault();
    if (filling.username ?? filling.password) tell({ pressed: path.map(numberOf).filter(Number.isFinite) });
  };
  addEventListener(
    'click',
    (event) => /checkbox|radio/.test((event.target as HTMLInputElement).type) || press(event, event.composedPath()),
  );
  addEventListener('keydown', (event) => event.key === 'Enter' && press(event, []));
}

/** The rule to beat: the first text box, the first password box and the first submit button. */
export function fillNaively(): Filling {
  const first = (selector: string): number => numberOf(document.querySelector(selector));
  return {
    username: first('input:is([type=text],[type=email],[type=tel],:not([type]))'),
    password: first('input[type=password]') || undefined,
    pressed: [first('[type=submit],button:not([type])')],
  };
}
