import type { PageInput } from '../../contract/api/requests.ts';
import type { Tab } from './tab.ts';

const MOUSE = { down: 'mousePressed', move: 'mouseMoved', up: 'mouseReleased' } as const;
const TOUCH = { down: 'touchStart', move: 'touchMove', up: 'touchEnd' } as const;

/** All of Chromium's contexts share one clipboard, so what a person copied here an agent could paste elsewhere. */
const CLIPBOARD_KEYS = /\+(?:[cvx]|insert)$|^shift\+del(?:ete)?$/i;

/** Does in a tab what a person did in its picture. */
export async function applyInput(tab: Tab, input: PageInput): Promise<void> {
  if (input.type === 'dialog') return tab.dialogs.answer(input);
  if (tab.dialogs.open) return;
  await tab.dialogs
    .unlessBlocked(() => dispatch(tab, input))
    .catch((error: unknown) => {
      // A click may well open a dialog, or close a popup.
      if (!tab.dialogs.open && !tab.closed) throw error;
    });
}

async function dispatch(tab: Tab, input: Exclude<PageInput, { type: 'dialog' }>): Promise<unknown> {
  switch (input.type) {
    case 'mouse': {
      const { phase, x, y, held, clicks = 1 } = input;
      const button = phase === 'move' && !held ? 'none' : 'left';
      const clickCount = phase === 'move' ? 0 : clicks;
      return tab.send('Input.dispatchMouseEvent', { type: MOUSE[phase], x, y, button, clickCount });
    }
    case 'touch': {
      const { phase, x, y } = input;
      return tab.send('Input.dispatchTouchEvent', {
        type: TOUCH[phase],
        touchPoints: phase === 'up' ? [] : [{ x, y }],
      });
    }
    case 'wheel':
      return tab.mouse.wheel(input, { x: input.deltaX, y: input.deltaY });
    case 'key':
      return CLIPBOARD_KEYS.test(input.key) ? undefined : tab.keyboard.press(input.key);
    case 'text':
      return tab.keyboard.insertText(input.text);
    case 'resize': {
      const { width, height } = input;
      return tab.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
    }
    case 'back':
      return (await tab.back()) || (tab.opener && tab.close());
    case 'reload':
      // Reloading the answer to a form would send the form, and with it a password, a second time (promise 6).
      return tab.method === 'GET' ? tab.send('Page.reload', {}) : tab.goto(tab.url);
  }
}
