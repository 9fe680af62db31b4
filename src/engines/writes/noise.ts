import { getDomainWithoutSuffix } from 'tldts';
import { type Call, leafOf } from './call.ts';
import { chooses, isId, wordsOf } from './words.ts';

const TRACKERS = new Set(
  `google-analytics googletagmanager doubleclick googlesyndication mixpanel amplitude hotjar fullstory clarity nr-data
  heapanalytics plausible cloudflareinsights scorecardresearch bugsnag logrocket lr-ingest browser-intake-datadoghq
  mouseflow quantserve criteo`.split(/\s+/),
);
const REPORT_TYPE = /^(?:text\/ping|application\/(?:csp-report|reports\+json|x-sentry-envelope))/i;
/** Nothing but measuring goes by these names. */
const MEASURES =
  /^(?:analytics|telemetry|rum|(?:web)?vitals|pageviews?|impressions?|heartbeat|keepalive|ping|collect|track|tracking|matomo|piwik|cspreport|(?:client|js)(?:errors?|logs?)|errorreports?|(?:log|report)errors?)$/;
/** An application's own records may go by these too. */
const MAY_MEASURE = /^(?:events?|logs?|metrics?|stats?|errors?|traces?|batch|beacon|envelope|capture|hit|[eptib])$/;
const MEASURED =
  /^(?:event(?:_?(?:name|type))?|stack(?:trace)?|level|lineno|anonymous_?id|distinct_id|metric|user_?agent|referr?er|sentry_key)$/i;

export interface Circumstances {
  isThirdParty: boolean;
  isLoading: boolean;
  /** The words on what was last pressed. */
  label: string;
}

/** Whether a script's request only measures, reports an error, or says that the page is still there. */
export function isNoise(call: Call, { isThirdParty, isLoading, label }: Circumstances): boolean {
  const { request, segments, operations, fields } = call;
  if (request.type === 'document' || request.type === 'message' || call.method !== 'POST') return false;
  if (REPORT_TYPE.test(request.headers['content-type'] ?? '')) return true;
  if (isThirdParty && (request.type === 'beacon' || TRACKERS.has(getDomainWithoutSuffix(request.url.href) ?? '')))
    return true;
  if (request.url.searchParams.has('sentry_key')) return true;
  // `/hosts/7/ping` and `/settings/analytics` are work.
  if (!isThirdParty && segments.some((segment) => isId(segment) || /^(?:settings|config|admin)$/.test(segment)))
    return false;
  const names = (
    operations.length > 0 && !isThirdParty && call.body.format !== 'text' ? operations : [segments.at(-1) ?? '']
  ).map(squeezed);
  const pressed = wordsOf(label);
  if (names.some((name) => pressed.some((word) => name === word || name === `${word}s`))) return false;
  if (!isLoading && /^(?:refresh|poll)$/.test(names.at(-1) ?? '')) return true;
  const isReport = request.type === 'beacon' || fields.some(({ name }) => MEASURED.test(leafOf(name)));
  const isUnder = segments.some((segment) => MEASURES.test(squeezed(segment)));
  // An `action` of `click` is what is measured, and does not name the call.
  const isMeasure = names.every((name) => MEASURES.test(name)) || MEASURES.test(squeezed(segments.at(-1) ?? ''));
  if (!isMeasure)
    return (
      (isReport || isThirdParty || isUnder) &&
      !(isLoading && !isReport) &&
      MAY_MEASURE.test(squeezed(segments.at(-1) ?? ''))
    );
  // A dashboard asks for its own figures under such a name.
  return isReport || !fields.some(({ name }) => chooses(name) && name !== 'page');
}

function squeezed(name: string): string {
  return wordsOf(name.replace(/\.(?:php|json|gif)$/, '')).join('');
}
