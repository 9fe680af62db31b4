import { Check, CircleAlert, Globe, LoaderCircle } from 'lucide-react';
import { memo, type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { ChatReply, Conversation, ConversationEntry, ToolStep } from '../../../src/contract/api/conversations.ts';
import { call } from '../../api/call.ts';
import { Loading } from '../../ui/loaded.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { ErrorNote, Notice, Refusal } from '../../ui/notice.tsx';
import { spelledOut } from '../../ui/words.ts';
import { ACTION_NAMES } from '../activity/actions.ts';
import { RequestCard } from '../request/card.tsx';
import { Composer } from './composer.tsx';
import { useConversation } from './follow.ts';
import { keepUpWith } from './keep-up.ts';

export function Thread({ conversation: { id, channel, visitor } }: { conversation: Conversation }): ReactNode {
  const { entries, text, step, busy, error } = useConversation(id);
  // A request that comes up again has one card, where it came up last.
  const cards = new Map(entries.flatMap((entry) => (entry.kind === 'request' ? [[entry.requestId, entry]] : [])));
  const shown = entries.filter((entry) => entry.kind !== 'request' || cards.get(entry.requestId) === entry);
  const log = useRef<HTMLDivElement>(null);
  useEffect(() => (log.current ? keepUpWith(log.current) : undefined), []);
  return (
    <>
      <div ref={log} className="chat-log stack" role="log" aria-label="Messages">
        {shown.map((entry) => (
          <Entry key={entry.position} entry={entry} />
        ))}
        <div className="stack" aria-live="off">
          {text && <Markdown text={text} />}
          {step && <Step {...step} />}
          {busy && !text && !step && <Loading label="Thinking" />}
        </div>
      </div>
      <ErrorNote error={error} />
      {!visitor && (channel === 'console' || channel === 'api') ? (
        <Composer
          send={(body) => call('POST /api/v1/conversations/{id}/messages', { id, body })}
          stop={busy ? () => call('POST /api/v1/conversations/{id}/stop', { id }) : undefined}
        />
      ) : (
        <Notice tone="neutral">This conversation is held on another channel: {channel}.</Notice>
      )}
    </>
  );
}

const Entry = memo(function Entry({ entry }: { entry: ConversationEntry }): ReactNode {
  switch (entry.kind) {
    case 'message':
      return (
        <>
          <p className="chat-message" dir="auto">
            <span className="visually-hidden">Message: </span>
            {entry.text}
          </p>
          {entry.masked && (
            <p className="chat-masked hint">
              What looked like a password or a code was removed. The agent did not get it.
            </p>
          )}
        </>
      );
    case 'text':
      return <Markdown text={entry.text} />;
    case 'tool':
      return <Step {...entry} />;
    case 'site':
      return (
        <p className="chat-step">
          <Globe aria-hidden />
          <span>
            Reading allowed on <Link href={`/sites/${entry.site.id}`}>{entry.site.name}</Link>, because you named it
          </span>
        </p>
      );
    case 'request':
      return <RequestCard id={entry.requestId} />;
    case 'reply':
      return <Answer {...entry} />;
    case 'resume':
      return null;
  }
});

function Answer({ text, problem }: ChatReply): ReactNode {
  return (
    <>
      {text && <Markdown text={text} />}
      {problem?.code === 'run_cancelled' ? (
        <Notice tone="neutral">Stopped. What was done on sites stays done.</Notice>
      ) : (
        problem && (
          <Notice tone="warning">
            <Refusal {...problem} />
          </Notice>
        )
      )}
    </>
  );
}

const CUT_OFF = new Set(['run_cancelled', 'run_interrupted']);

/** Without `error` the call is still under way. */
function Step({ tool, subject, error }: ToolStep & { error?: string | null }): ReactNode {
  const Icon = error === undefined ? LoaderCircle : error ? CircleAlert : Check;
  return (
    <p className="chat-step">
      <Icon aria-hidden className={error === undefined ? 'spin' : undefined} />
      <span>
        {ACTION_NAMES[tool] ?? spelledOut(tool)} <span className="mono">{subject}</span>{' '}
        {error && <strong>{CUT_OFF.has(error) ? 'Cut off. It may have taken effect.' : spelledOut(error)}</strong>}
      </span>
    </p>
  );
}
