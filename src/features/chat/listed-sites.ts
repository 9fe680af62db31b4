import type { Database } from '../../core/store/database.ts';
import { readConversation } from './records.ts';
import { listedFor } from './website-access.ts';

/** The ids of the sites that count as listed in a conversation, if that is still kept. */
export async function listedInConversation(db: Database, id: string): Promise<string[] | undefined> {
  const conversation = await readConversation(db, id);
  return conversation && listedFor(db, conversation);
}
