import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useRead } from '../../api/hooks.ts';
import { useMay } from '../../api/may.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';

const FIRST = 30;
const MOST = 1000;

export function History({ currentId }: { currentId: string | undefined }): ReactNode {
  // Visitors come by channels, and their conversations are for those who look after those.
  const seesVisitors = useMay()('GET /api/v1/channels');
  const [visitors, setVisitors] = useState('false');
  const [limit, setLimit] = useState(FIRST);
  const query = useRead('GET /api/v1/conversations', { query: { visitors, limit } }, { keep: true });
  return (
    <nav className="chat-history stack tight" aria-label="Conversations">
      {seesVisitors && (
        <Select
          aria-label="Whose conversations"
          options={{ false: 'Your conversations', true: "Visitors' conversations" }}
          value={visitors}
          onChange={({ target }) => setVisitors(target.value)}
        />
      )}
      <Loaded query={query}>
        {(conversations) => (
          <>
            {conversations.length === 0 && <p className="hint">No conversations yet.</p>}
            {conversations.map(({ id, title, agent, activeAt }) => (
              <Link key={id} href={`/chat/${id}`} aria-current={id === currentId ? 'page' : undefined}>
                <span dir="auto">{title ?? 'Empty'}</span>
                <span className="hint">
                  {agent.name} · <RelativeTime time={activeAt} />
                </span>
              </Link>
            ))}
            {conversations.length === limit && limit < MOST && (
              <Button small onClick={() => setLimit(Math.min(limit * 4, MOST))}>
                Show older
              </Button>
            )}
          </>
        )}
      </Loaded>
    </nav>
  );
}
