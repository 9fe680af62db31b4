import { judgeAdding, type Talk } from './adding-rules.ts';
import { REMOVED } from './secrets/remove.ts';
import type { ChatStore } from './tables.ts';
import { addingTermsOf } from './website-access.ts';

const ALWAYS = `You are in a conversation with a person.
Never ask for a password, PIN or one-time code in a message. Keyporter removes such a question, and has forms for them.
${REMOVED} in a message stands for one that Keyporter took out. Say that you did not get it, and never type that word into a page.`;

const ADDING = {
  ask: 'To use a website that is not among your sites, just open it: Keyporter adds it, or shows the person a card.',
  add: 'To use a website that is not among your sites, just open it. That works only if the person wrote its address.',
  refuse: 'You can use only the sites that list_sites shows. An admin of this agent can add others in the console.',
};

/** What the model is told of the conversation, beside its definition. None of it is relied on. */
export async function briefing({ db, publicUrl }: ChatStore, conversation: Talk): Promise<string> {
  const terms = await addingTermsOf(db, conversation);
  const hasCards = terms.channel === 'console';
  const way = judgeAdding(terms, !hasCards);
  const lines = [ALWAYS, ADDING[typeof way === 'string' ? way : 'refuse']];
  if (hasCards) {
    lines.push(
      'When a site wants a sign-in, or you need to change something, a form or card opens in this chat and your call ' +
        'waits for it. request_access opens one too. "Website access", above the chat, sets how sites are added.',
    );
  }
  if (conversation.memberId) {
    const sites = new URL('/sites', publicUrl()).href;
    lines.push(
      `To help set up a site: the main button at ${sites} takes its address. On its page, ${sites}/SITE_ID, "Connect" ` +
        'stores a login, takes a session from the browser extension, or lets the person sign in by hand, which suits ' +
        'CAPTCHAs and single sign-on. The same page grants it to agents, and shares it.',
    );
  }
  return lines.join('\n');
}
