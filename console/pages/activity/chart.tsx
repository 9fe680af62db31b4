import './activity.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Series, Usage } from '../../../src/contract/api/usage.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { counted } from '../../ui/words.ts';

const dayFormat = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

export function UsageChart({ site, agent }: { site: string | undefined; agent: string | undefined }): ReactNode {
  const query = useRead('GET /api/v1/usage', { query: { site, agent } }, { keep: true });
  return (
    <Card title="Use per site" description="Agents' calls in the last 30 days, by UTC day.">
      <Loaded query={query}>{(usage) => <Charts usage={usage} />}</Loaded>
    </Card>
  );
}

function Charts({ usage: { days, total, sites } }: { usage: Usage }): ReactNode {
  if (callsIn(total) === 0) return <p className="muted">No calls in this time.</p>;
  const names = days.map((day) => dayFormat.format(new Date(day)));
  const sitePeak = Math.max(...sites.map(peakOf));
  return (
    <div className="usage">
      <div className="stack tight">
        <p className="usage-totals">
          <span data-part="allowed">
            <strong>{sum(total.allowed).toLocaleString()}</strong> allowed
          </span>
          <span data-part="refused">
            <strong>{sum(total.refused).toLocaleString()}</strong> refused or failed
          </span>
        </p>
        <Bars days={names} series={total} peak={peakOf(total)} />
        <p className="usage-axis hint">
          <span>{names[0]}</span>
          <span>Up to {counted(peakOf(total), 'call')} a day</span>
          <span>{names.at(-1)}</span>
        </p>
      </div>
      <ol className="usage-sites" aria-label="Busiest sites">
        {sites.map(({ site, ...series }) => (
          <li key={site.id}>
            <Link href={`/activity?site=${site.id}`}>{site.name}</Link>
            <Bars days={names} series={series} peak={sitePeak} />
            <span>{callsIn(series).toLocaleString()}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}

function Bars({ days, series, peak }: { days: string[]; series: Series; peak: number }): ReactNode {
  const label = `${describe(sum(series.allowed), sum(series.refused))}, up to ${counted(peakOf(series), 'call')} a day`;
  return (
    <div className="bars" role="img" aria-label={label}>
      {days.map((day, index) => (
        <div key={day} title={`${day}: ${describe(series.allowed[index], series.refused[index])}`}>
          {(['refused', 'allowed'] as const).map((part) => {
            const count = series[part][index] ?? 0;
            return count > 0 && <span key={part} data-part={part} style={{ height: `${(100 * count) / peak}%` }} />;
          })}
        </div>
      ))}
    </div>
  );
}

function describe(allowed = 0, refused = 0): string {
  return `${allowed.toLocaleString()} allowed, ${refused.toLocaleString()} refused or failed`;
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}

function callsIn({ allowed, refused }: Series): number {
  return sum(allowed) + sum(refused);
}

function peakOf({ allowed, refused }: Series): number {
  return Math.max(...allowed.map((count, index) => count + (refused[index] ?? 0)));
}
