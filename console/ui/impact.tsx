import { skipToken, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { type ReactNode, useId } from 'react';
import './impact.css';
import type { Input, Reply } from '../../src/client/client.ts';
import { impactInWords } from '../../src/client/impact-words.ts';
import type { Impact } from '../../src/contract/api/impact.ts';
import type { Destruction } from '../../src/contract/api/routes.ts';
import { impactKey } from '../../src/contract/impact.ts';
import { call } from '../api/call.ts';
import { Loaded } from './loaded.tsx';
import { Notice } from './notice.tsx';

export interface Destroyer {
  impact(): Promise<Impact>;
  run(): Promise<unknown>;
}

/**
 * A deletion or a reset, for `confirm` to list what depends on it before it goes ahead.
 *
 * @example confirm({ title, body, action, ...destroying('DELETE /api/v1/agents/{id}', { id }, () => navigate('/agents')) });
 */
export function destroying<Key extends Destruction>(
  operation: Key,
  input: Input<Key>,
  then?: (reply: Reply<Key>) => unknown,
): Destroyer {
  return {
    impact: () => call(impactKey<Destruction>(operation), { ...input, body: undefined } as never),
    run: () => call(operation, ...([input] as never)).then(then),
  };
}

/** Asks afresh for each dialog, and never shows another's reply. */
export function useImpact(impact: Destroyer['impact'] | undefined): UseQueryResult<Impact> {
  return useQuery({ queryKey: ['impact', useId()], queryFn: impact ?? skipToken, gcTime: 0 });
}

export function ImpactList({ query }: { query: UseQueryResult<Impact> }): ReactNode {
  return (
    <Loaded query={query}>
      {(impact) => (
        <>
          {impactInWords(impact).map(({ heading, lines }) => (
            <section key={heading} className="impact">
              <h3>{heading}</h3>
              <ul>
                {lines.map((line) => (
                  <li key={line}>{line}</li>
                ))}
              </ul>
            </section>
          ))}
          {impact.refusal && (
            <Notice tone="warning" title="This takes an admin">
              Some of these are not yours. Ask an admin to do it.
            </Notice>
          )}
        </>
      )}
    </Loaded>
  );
}
