import { collectDefaultMetrics, Registry } from 'prom-client';
import { VERSION } from '../contract/version.ts';
import { auditWriterOf } from '../core/audit/writer.ts';
import type { Database } from '../core/store/database.ts';
import type { GatewayParts } from './gateway-parts.ts';
import { DURATION_BUCKETS, tallies } from './tallies.ts';

type Sample = [labels: Record<string, string | number | undefined>, value: number, suffix?: string];

const processMetrics = new Registry();
collectDefaultMetrics({ register: processMetrics });

/** The process's own metrics and the gateway's, in Prometheus's text format. */
export async function metricsResponse({ db }: GatewayParts): Promise<Response> {
  const failures = [...tallies.failures].map(([code, count]): Sample => [{ code }, count]);
  const text = [
    family('info', 'gauge', 'The version of this node', [[{ version: VERSION }, 1]]),
    family('request_duration_seconds', 'histogram', 'Time until a reply starts', durations()),
    family('requests_under_way', 'gauge', 'Requests without a reply yet', [[{}, tallies.underWay]]),
    family('failures_total', 'counter', 'Refusals and faults, by error code', failures),
    family('audit_rows_total', 'counter', 'Tool calls, sign-ins and changes', auditRows(db)),
    await storedFamilies(db),
    await processMetrics.metrics(),
  ].join('');
  return new Response(text, { headers: { 'content-type': processMetrics.contentType, 'cache-control': 'no-store' } });
}

function durations(): Sample[] {
  return [...tallies.requests].flatMap(([route, { count, seconds, within }]): Sample[] => [
    ...DURATION_BUCKETS.map((le, i): Sample => [{ route, le }, within[i] ?? 0, '_bucket']),
    [{ route, le: '+Inf' }, count, '_bucket'],
    [{ route }, seconds, '_sum'],
    [{ route }, count, '_count'],
  ]);
}

function auditRows(db: Database): Sample[] {
  return [...auditWriterOf(db).counts].map(([kind, count]) => {
    const [action, decision] = kind.split(' ');
    return [{ action, decision }, count];
  });
}

/** The other metrics matter most when the database is down, so they do not fail with it. */
async function storedFamilies(db: Database): Promise<string> {
  const found = await Promise.all([
    db
      .selectFrom('sites')
      .select(['status', db.fn.countAll().as('count')])
      .groupBy('status')
      .execute(),
    db
      .selectFrom('runs')
      .select(['status', db.fn.countAll().as('count')])
      .where('status', 'in', ['queued', 'running'])
      .groupBy('status')
      .execute(),
  ]).catch(() => undefined);
  const [sites = [], runs = []] =
    found?.map((rows) => rows.map(({ status, count }): Sample => [{ status }, Number(count)])) ?? [];
  return [
    family('database_up', 'gauge', 'Whether the database answers', [[{}, found ? 1 : 0]]),
    family('sites', 'gauge', 'Sites of the whole installation', sites),
    family('runs', 'gauge', 'Unfinished runs of the whole installation', runs),
  ].join('');
}

function family(shortName: string, type: string, help: string, samples: Sample[]): string {
  const name = `keyporter_${shortName}`;
  const lines = samples.map(([labels, value, suffix = '']) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(String(text))}`);
    return `${name}${suffix}${pairs.length > 0 ? `{${pairs}}` : ''} ${value}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}
