import type * as prometheus from 'prom-client';
import counter from 'prom-client/lib/counter.js';
import gauge from 'prom-client/lib/gauge.js';
import histogram from 'prom-client/lib/histogram.js';
import registryClass from 'prom-client/lib/registry.js';
import { VERSION } from '../contract/version.ts';
import type { Database } from '../core/store/database.ts';

const { Counter, Gauge, Histogram, Registry } = {
  Counter: counter,
  Gauge: gauge,
  Histogram: histogram,
  Registry: registryClass,
} as typeof prometheus;
const registry = new Registry();

/** Every label's value is a name from the code, never one that a caller chose. */
function metric<Label extends string>(
  name: string,
  help: string,
  ...labelNames: Label[]
): prometheus.MetricConfiguration<Label> {
  return { name: `keyporter_${name}`, help, labelNames, registers: [registry] };
}

new Gauge(metric('info', 'The version of this node', 'version')).set({ version: VERSION }, 1);
const durations = new Histogram({
  ...metric('request_duration_seconds', 'Time until a reply starts', 'route'),
  buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
});
const underWay = new Gauge(metric('requests_under_way', 'Requests without a reply yet'));
export const failures = new Counter(metric('failures_total', 'Refusals and faults, by error code', 'code'));
export const auditRows = new Counter(
  metric('audit_rows_total', 'Tool calls, sign-ins and changes', 'action', 'decision'),
);
const databaseUp = new Gauge(metric('database_up', 'Whether the database answers'));
const stored = {
  sites: new Gauge(metric('sites', 'Sites of the whole installation', 'status')),
  runs: new Gauge(metric('runs', 'Unfinished runs of the whole installation', 'status')),
};
let processMetrics: Promise<void> | undefined;

/** Does the work of a route, and counts how long it took. */
export async function timed<T>(route: string, work: () => Promise<T>): Promise<T> {
  const stop = durations.startTimer({ route });
  underWay.inc();
  try {
    return await work();
  } finally {
    underWay.dec();
    stop();
  }
}

/** The process's own metrics and the gateway's. The others matter most when the database is down, so they do not fail with it. */
export async function metricsResponse(db: Database): Promise<Response> {
  processMetrics ??= import('prom-client').then(({ collectDefaultMetrics }) =>
    collectDefaultMetrics({ register: registry }),
  );
  await processMetrics;
  const count = db.fn.countAll().as('count');
  const found = await Promise.all([
    db.selectFrom('sites').select(['status', count]).groupBy('status').execute(),
    db
      .selectFrom('runs')
      .select(['status', count])
      .where('status', 'in', ['queued', 'running'])
      .groupBy('status')
      .execute(),
  ]).catch(() => undefined);
  databaseUp.set(found ? 1 : 0);
  for (const [index, gauge] of [stored.sites, stored.runs].entries()) {
    gauge.reset();
    for (const row of found?.[index] ?? []) gauge.set({ status: row.status }, Number(row.count));
  }
  return new Response(await registry.metrics(), {
    headers: { 'content-type': registry.contentType, 'cache-control': 'no-store' },
  });
}
