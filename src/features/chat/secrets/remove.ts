import { joinSpans, replaceSpans } from '../../../core/redact/span.ts';
import { isSignInKind, readRequest } from '../../requests/records.ts';
import type { RunnerParts } from '../../runner/parts.ts';
import { readConversation } from '../records.ts';
import { typedSecrets } from './typed.ts';

export const REMOVED = '[removed]';

/** A person's message without the secrets in it: their stored passwords by value, and others by the wording. */
export async function withoutSecrets(
  { db, passwordsOf }: RunnerParts,
  conversationId: string,
  text: string,
): Promise<string> {
  const { memberId, waitsFor } = (await readConversation(db, conversationId)) ?? {};
  const request = waitsFor ? await readRequest(db, waitsFor) : undefined;
  const isAwaited = request?.status === 'open' && isSignInKind(request.kind);
  const stored = memberId ? (await passwordsOf(memberId)).spans(text) : [];
  return replaceSpans(text, joinSpans([...stored, ...typedSecrets(text, isAwaited)]), () => REMOVED);
}
