import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { PageSigns } from '../../contract/session.ts';
import type { Engines } from '../engines.ts';
import { confirmationAsked, passConfirmation } from '../session/confirm.ts';
import type { Occasion } from '../session/confirmation-help.ts';
import type { SitePage } from '../session/site-page.ts';

export const CONFIRMED =
  'The site asked for a confirmation, which its owner allowed and Keyporter gave. The site may have carried out what ' +
  'was waiting for it, so check this page before repeating a step.';

/** The confirmation that each page stands at, for as long as it shows that document. */
const standing = new WeakMap<SitePage, { documentId: string; occasion: Occasion }>();

export function standsAtConfirmation(page: SitePage): boolean {
  return standing.get(page)?.documentId === page.browser.tab.mainFrame.documentId;
}

/**
 * Sees to a page that asks for the password or a code again, and says whether it was one.
 *
 * @param loaded The URL that was asked for, if the page was not reached by steps.
 * @throws While it still asks. Nothing of it is for the agent.
 */
export async function confirmIfAsked(
  engines: Engines,
  page: SitePage,
  signs: PageSigns,
  loaded?: URL,
): Promise<boolean> {
  const { lease, gate, browser } = page;
  const earlier = !loaded && standsAtConfirmation(page) ? standing.get(page)?.occasion : undefined;
  const asks = confirmationAsked(lease, signs, page.blocked?.url) ?? (earlier?.formAt && earlier.asks);
  standing.delete(page);
  if (!asks) return false;
  const step = loaded ? undefined : gate.step?.name();
  const here = new URL(browser.tab.url);
  const formAt = signs.confirmation ? undefined : page.blocked?.url;
  const url = loaded ?? (step && !formAt ? here : (gate.askedFor ?? here));
  const occasion = earlier ?? { asks, url, step, isLoad: loaded !== undefined, formAt };
  // A write that waits for a person may be the very answer to it.
  const held = loaded ? undefined : gate.held.waiting.at(-1);
  const refusal = await (held?.asked ?? passConfirmation(engines, page, occasion)).catch(asRefusal);
  if (!(refusal instanceof KeyporterError)) return true;
  standing.set(page, { documentId: browser.tab.mainFrame.documentId, occasion });
  throw refusal;
}
