/** The one gateway that this copy was downloaded from. */
export const GATEWAY = new URL(chrome.runtime.getManifest().homepage_url ?? '');

/** Chrome lets only the manifest's pattern through. This also rules out a console that another page has framed. */
export function isConsole(sender: chrome.runtime.MessageSender | undefined): boolean {
  return sender?.origin === GATEWAY.origin && sender.frameId === 0;
}
