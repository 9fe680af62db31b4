import type { Redactor } from '../../../core/redact/redactor.ts';
import { joinSpans, replaceSpans } from '../../../core/redact/span.ts';
import type { Database } from '../../../core/store/database.ts';
import { isSignInKind, readRequest } from '../../requests/records.ts';
import { readConversation } from '../records.ts';
import { typedSecrets } from './typed.ts';

export const REMOVED = '[removed]';

export interface Removing {
  db: Database;
  /** Knows the passwords that a member has stored. Never another's: the mask would confirm a guess. */
  passwordsOf(memberId: string): Promise<Redactor>;
}

/** A person's message without the secrets in it: their stored passwords by value, and others by the wording. */
export async function withoutSecrets(
  { db, passwordsOf }: Removing,
  conversationId: string,
  text: string,
): Promise<string> {
  const { memberId, waitsFor } = (await readConversation(db, conversationId)) ?? {};
  const request = waitsFor ? await readRequest(db, waitsFor) : undefined;
  const isAwaited = request?.status === 'open' && isSignInKind(request.kind);
  const stored = memberId ? (await passwordsOf(memberId)).spans(text) : [];
  return replaceSpans(text, joinSpans([...stored, ...typedSecrets(text, isAwaited)]), () => REMOVED);
}
