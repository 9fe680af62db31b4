import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/field.tsx';
import { namesById } from '../../ui/words.ts';
import { ACTION_NAMES } from './actions.ts';

/** It lives in the address, so that a filtered log can be linked to. */
export type Filter = Partial<Record<'site' | 'agent' | 'action' | 'decision' | 'period' | 'run', string>>;

export const PERIOD_HOURS: Record<string, number> = { hour: 1, day: 24, week: 7 * 24, month: 30 * 24 };

const PERIOD_NAMES = { hour: 'Last hour', day: 'Last 24 hours', week: 'Last 7 days', month: 'Last 30 days' };

export function useFilter(): Filter {
  return Object.fromEntries(useSearchParams()[0]);
}

export function Filters(): ReactNode {
  const [parameters, setParameters] = useSearchParams();
  const sites = useRead('GET /api/v1/sites');
  const agents = useRead('GET /api/v1/agents');
  function select(name: keyof Filter, label: string, options: Record<string, string>): ReactNode {
    const value = parameters.get(name) ?? '';
    function choose(chosen: string): void {
      const next = new URLSearchParams(parameters);
      if (chosen) next.set(name, chosen);
      else next.delete(name);
      setParameters(next, { replace: true });
    }
    // The log outlives sites and agents, so the chosen one may be in no list.
    const all = { '': `Any ${label.toLowerCase()}`, ...options, ...(value && !options[value] && { [value]: value }) };
    return <Select aria-label={label} options={all} value={value} onChange={({ target }) => choose(target.value)} />;
  }
  return (
    <div className="toolbar audit-filters">
      {select('site', 'Site', namesById(sites.data))}
      {select('agent', 'Agent', namesById(agents.data))}
      {select('action', 'Action', ACTION_NAMES)}
      {select('decision', 'Outcome', { allowed: 'Allowed', refused: 'Refused or failed' })}
      {select('period', 'Time', PERIOD_NAMES)}
      {parameters.has('run') && select('run', 'Run', {})}
      <Button variant="quiet" disabled={parameters.size === 0} onClick={() => setParameters({})}>
        Clear
      </Button>
    </div>
  );
}
