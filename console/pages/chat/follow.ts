import { useEffect, useState } from 'react';
import { KeyporterError } from '../../../src/client/client.ts';
import { readEvents } from '../../../src/client/events.ts';
import type { ConversationEntry, Draft } from '../../../src/contract/api/conversations.ts';
import { call } from '../../api/call.ts';
import { refresh } from '../../api/queries.ts';

const RETRY_MS = 1000;
/** A long history arrives as thousands of events, which are drawn together. */
const DRAW_MS = 30;

interface Followed extends Draft {
  entries: ConversationEntry[];
  busy: boolean;
  error?: Error | undefined;
}

const NOTHING: Followed = { entries: [], text: '', step: null, busy: false };

/** A conversation as it stands. A broken connection is resumed where it broke. */
export function useConversation(id: string): Followed {
  const [followed, setFollowed] = useState(NOTHING);
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const now: Followed = { ...NOTHING, entries: [] };
    let drawing: ReturnType<typeof setTimeout> | undefined;
    const draw = (): void => {
      drawing = undefined;
      if (!signal.aborted) setFollowed({ ...now, entries: [...now.entries] });
    };
    const change = (changed: Partial<Followed>): void => {
      Object.assign(now, changed);
      if (!drawing) drawing = setTimeout(draw, DRAW_MS);
    };
    const listen = async (): Promise<void> => {
      const query = { after: now.entries.at(-1)?.position ?? 0 };
      const stream = await call('GET /api/v1/conversations/{id}/events', { id, query, signal });
      for await (const { event, data } of readEvents(stream)) {
        const value = JSON.parse(data);
        if (event === 'entry') now.entries.push(value);
        if (now.busy && value.busy === false) void refresh();
        change({ text: '', step: null, error: undefined, ...(event === 'draft' && value) });
      }
    };
    const follow = async (): Promise<void> => {
      while (!signal.aborted) {
        await listen().catch((error: Error) => change({ error }));
        if (now.error instanceof KeyporterError && ['not_found', 'unauthenticated'].includes(now.error.code)) return;
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    };
    void follow();
    return () => leaving.abort();
  }, [id]);
  return followed;
}
