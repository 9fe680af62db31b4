// The extension's window. It holds the capture, because Chrome stops a worker long before a person has signed in.
import { type CaptureSite, type ConsoleMessage, isEmptyCapture, NOTHING_STORED } from '../src/contract/capture.ts';
import { GATEWAY, isConsole } from './gateway.ts';
import { giveBack, patternsFor } from './permission.ts';
import { SignInWindow } from './sign-in-window.ts';
import { fill, fillList, onPress, showProblem, showStep } from './view.ts';

chrome.runtime.onConnectExternal.addListener(function accept(port) {
  if (!isConsole(port.sender)) return;
  chrome.runtime.onConnectExternal.removeListener(accept);
  port.onDisconnect.addListener(() => window.close());
  port.onMessage.addListener(function start(message: ConsoleMessage) {
    port.onMessage.removeListener(start);
    if (message.type === 'start') capture(message.site, port);
  });
});
fill('gateway', GATEWAY.host);
void chrome.runtime.sendMessage('listening');

function capture(site: CaptureSite, port: chrome.runtime.Port): void {
  const origins = patternsFor(site.domains);
  const signIn = new SignInWindow(site);
  fill('site', site.name);
  fillList('domains', site.domains);
  const parents = origins.map((pattern) => pattern.slice('*://'.length, -'/*'.length));
  fill('parents', parents.filter((host) => site.domains.some((domain) => domain.includes(`.${host}`))).join(', '));
  showStep('allow');

  onPress('allow', async () => {
    if (!(await chrome.permissions.request({ origins }))) {
      return showProblem('Chrome did not give access, and the session cannot be read without it.');
    }
    await signIn.show();
    showStep('save');
  });
  onPress('show', () => signIn.show());
  onPress('save', async () => {
    const captured = await signIn.read();
    if (isEmptyCapture(captured)) return showProblem(NOTHING_STORED);
    const outcome = await new Promise<ConsoleMessage>((resolve) => {
      port.onMessage.addListener(resolve);
      port.postMessage(captured);
    });
    if (outcome.type === 'failed') return showProblem(outcome.detail);
    await giveBack();
    await signIn.close();
    showStep(outcome.type === 'saved' && outcome.verified ? 'saved' : 'unverified');
  });
  onPress('close', async () => window.close());
}
