import type { Captured, CaptureSite, ConsoleMessage, ExtensionCall } from '../../../src/contract/capture.ts';

interface Port {
  postMessage(message: ConsoleMessage): void;
  disconnect(): void;
  onMessage: { addListener(listener: (captured: Captured) => void): void };
  onDisconnect: { addListener(listener: () => void): void };
}

interface Runtime {
  sendMessage(id: string, call: ExtensionCall): Promise<unknown>;
  connect(id: string): Port;
}

/** Chrome gives a page `runtime` only while an extension that names the page's origin is loaded. */
function chromeOfPage(): { runtime?: Runtime } | undefined {
  return (window as { chrome?: { runtime?: Runtime } }).chrome;
}

export function takesExtensions(): boolean {
  return chromeOfPage() !== undefined;
}

/** Whether the extension answers. */
export async function ask(id: string, call: ExtensionCall): Promise<boolean> {
  const answer = await chromeOfPage()
    ?.runtime?.sendMessage(id, call)
    .catch(() => false);
  return answer === true;
}

/** Opens the extension's window for a site. It closes when the port does. */
export async function openExtension(id: string, { name, url, signInUrl, domains }: CaptureSite): Promise<Port> {
  const port = (await ask(id, 'open')) && chromeOfPage()?.runtime?.connect(id);
  if (!port) throw new Error('The extension does not answer. Check that it is switched on at chrome://extensions.');
  port.postMessage({ type: 'start', site: { name, url, signInUrl, domains } });
  return port;
}

export function tell(port: Port, message: ConsoleMessage): void {
  try {
    port.postMessage(message);
  } catch {
    // The person has closed the window, and reads the outcome in the console.
  }
}
