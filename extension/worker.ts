// Opens the extension's window for the console. Sessions never pass through here.
import type { ExtensionCall } from '../src/contract/capture.ts';
import { GATEWAY, isConsole } from './gateway.ts';
import { giveBack } from './permission.ts';

/** Chrome's own question about the permission is drawn inside it, and is 448 pixels wide. */
const WINDOW_SIZE = { width: 480, height: 600 };

chrome.runtime.onMessageExternal.addListener((call: ExtensionCall, sender, answer) => {
  if (!isConsole(sender)) return false;
  void Promise.resolve(call === 'open' && openWindow()).then(() => answer(true));
  return true;
});

chrome.action.onClicked.addListener(async () => {
  const [windowId] = await openWindows();
  if (windowId === undefined) await chrome.tabs.create({ url: GATEWAY.href });
  else await chrome.windows.update(windowId, { focused: true });
});

// A window that is closed, or a browser that quits, leaves its page no time to do this.
chrome.windows.onRemoved.addListener(async (closed) => {
  if ((await openWindows()).every((windowId) => windowId === closed)) await giveBack();
});
chrome.runtime.onStartup.addListener(giveBack);

/** Replaces any earlier window, and resolves once the new one listens. */
async function openWindow(): Promise<void> {
  await Promise.all((await openWindows()).map((windowId) => chrome.windows.remove(windowId)));
  await giveBack();
  const listening = new Promise<void>((resolve) => {
    chrome.runtime.onMessage.addListener(function once() {
      chrome.runtime.onMessage.removeListener(once);
      resolve();
    });
  });
  await chrome.windows.create({ url: 'window.html', type: 'popup', ...WINDOW_SIZE });
  await listening;
}

async function openWindows(): Promise<number[]> {
  const pages = await chrome.runtime.getContexts({ contextTypes: ['TAB'] });
  return pages.map(({ windowId }) => windowId);
}
