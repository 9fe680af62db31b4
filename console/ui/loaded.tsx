import type { UseQueryResult } from '@tanstack/react-query';
import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { troubleOf } from './advice.ts';
import { Button, ButtonLink } from './button.tsx';
import { ErrorNote } from './notice.tsx';

/**
 * Shows a read's progress, its failure, or its reply.
 *
 * @example <Loaded query={useRead('GET /api/v1/agents')}>{(agents) => <AgentTable agents={agents} />}</Loaded>
 */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  if (query.isPending) return <Loading />;
  // What was deleted or closed meanwhile must not stay on screen, and asking again would not bring it back.
  if (query.error && ['not_found', 'forbidden'].includes(troubleOf(query.error).code ?? '')) {
    const leave = (
      <ButtonLink small href="/">
        Go to the start page
      </ButtonLink>
    );
    return <ErrorNote error={query.error} action={leave} />;
  }
  return (
    <>
      <ErrorNote
        error={query.error}
        action={
          <Button small busy={query.isFetching} onClick={() => query.refetch()}>
            Try again
          </Button>
        }
      />
      {query.data !== undefined && children(query.data)}
    </>
  );
}

export function Loading({ label = 'Loading' }: { label?: string }): ReactNode {
  return (
    <p className="loading" role="status">
      <LoaderCircle aria-hidden className="spin" />
      {label}…
    </p>
  );
}
