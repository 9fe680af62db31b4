import { unlessFrameFails } from '../view/page-calls.ts';
import { signInScript, unlessGone } from './frames.ts';
import type { SeenForm } from './sight.ts';
import type { Visit } from './visit.ts';

type What = 'username' | 'password';

/** Whether the page may collect what is typed into a field key by key, and so miss a text that comes at once. */
export async function listensForKeys({ frame, expected }: SeenForm, what: What): Promise<boolean> {
  // No script can see another's listeners, but the protocol can.
  const ask = async (): Promise<boolean> => {
    const { result } = await frame.session.send('Runtime.callFunctionOn', {
      functionDeclaration: `(...args)=>${signInScript.key}.keyListenerScope(...args)`,
      arguments: [{ value: expected }, { value: what }],
      uniqueContextId: frame.worlds.isolated?.uniqueId,
    });
    if (result.subtype !== 'node' || !result.objectId) return false;
    // Asked about an object of the isolated world, Chromium crashes at the next navigation if a node has `onsubmit` or the like.
    const { node } = await frame.session.send('DOM.describeNode', { objectId: result.objectId });
    const { object } = await frame.session.send('DOM.resolveNode', { backendNodeId: node.backendNodeId });
    const scope = { objectId: `${object.objectId}`, depth: -1, pierce: true };
    const { listeners } = await frame.session.send('DOMDebugger.getEventListeners', scope);
    return listeners.some(({ type }) => /^key(?:down|press|up)$/.test(type));
  };
  // It fails when the document has just gone, which the typing then finds.
  return ask().catch(() => false);
}

/**
 * Presses a real key for each character. Says whether all of them went into the field.
 *
 * The form's frame is asked before each key and judges each as it arrives. Every other frame drops them.
 */
export async function pressKeys({ browser, task }: Visit, form: SeenForm, what: What, text: string): Promise<boolean> {
  const { frame, expected } = form;
  const { tab } = browser;
  const everywhere = (how: 'holdKeys' | 'releaseKeys'): Promise<unknown> =>
    Promise.all(tab.frames().map((each) => unlessFrameFails(each.call(signInScript, how))));
  try {
    await everywhere('holdKeys');
    if (!(await unlessGone(frame.call(signInScript, 'aimKeys', expected, what, text)))) return false;
    for (const character of text) {
      task.signal.throwIfAborted();
      if (!(await unlessGone(frame.call(signInScript, 'keysArrive')))) return false;
      await tab.keyboard.type(character);
    }
    return (await unlessGone(frame.call(signInScript, 'keysArrived'))) ?? false;
  } finally {
    await everywhere('releaseKeys');
  }
}
