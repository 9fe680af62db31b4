import type { Channel, WebsiteMode } from '../../contract/api/conversations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { cannotAddSites } from '../requests/need.ts';
import type { ConversationRow } from './tables.ts';

/** Who is talking to which agent, and where. */
export type Talk = Pick<ConversationRow, 'agentId' | 'memberId' | 'channel'>;

export interface AddingTerms {
  /** `off` too where the installation's owner has not turned the feature on. */
  mode: WebsiteMode;
  channel: Channel;
  /** The principal, if they are an admin of the agent. */
  admin: object | undefined;
}

/** How a built-in agent may come by a site that its definition does not list: at once, by a card, or not at all. */
export function judgeAdding({ mode, channel, admin }: AddingTerms, named: boolean): 'add' | 'ask' | KeyporterError {
  if (mode === 'off') return cannotAddSites();
  if (!admin) {
    return new KeyporterError('forbidden', 'Only an admin of this agent can add a site to it. Use the listed sites.');
  }
  if (mode === 'automatic' && named) return 'add';
  return channel === 'console' ? 'ask' : noCardsHere();
}

export function noCardsHere(): KeyporterError {
  return new KeyporterError(
    'forbidden',
    "That takes a card or a form, which only the console's chat shows. Tell the user to go on there.",
  );
}
