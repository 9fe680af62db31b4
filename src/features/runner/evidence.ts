import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { authenticatedFetch } from '../../tools/authenticated-fetch.ts';
import { browserAct } from '../../tools/browser-act.ts';
import { TOOLS } from '../../tools/list.ts';
import type { SentCall, ToolOutput } from '../../tools/tool.ts';

/** A wrong guess or a clumsy step, which is behind the model once anything else has worked. */
const SLIPS = new Set<ErrorCode>([
  'invalid_request',
  'invalid_url',
  'invalid_cursor',
  'not_found',
  'page_not_found',
  'site_ambiguous',
  'unsupported_content',
  'browser_not_open',
  'stale_ref',
  'action_failed',
  'session_renewed',
  'already_sent',
  'invalid_sql',
  'no_mail',
]);

const CODES_OF_STATUSES: Record<number, ErrorCode> = {
  401: 'login_required',
  403: 'page_forbidden',
  429: 'rate_limited',
};

interface Setback {
  error: KeyporterError;
  /** The address or the tool that would have to work for it to be overcome. */
  aim: string | undefined;
}

/** What a run's tool calls show about whether its work was done, whatever its model says. */
export class Evidence {
  /** A page, a file or an MCP server's result has come. */
  hasWorked = false;
  #setbacks: Setback[] = [];

  /** The failures that no later call has overcome, the gravest first. */
  get standing(): KeyporterError[] {
    const errors = this.#setbacks.map(({ error }) => error);
    return [...errors.filter((error) => !isSlip(error)), ...errors.filter(isSlip)];
  }

  /** It was refused or met an outage, and never got anywhere. */
  get isBlocked(): boolean {
    return !this.hasWorked && !this.standing.every(isSlip);
  }

  note({ name, input }: SentCall, answer: ToolOutput | KeyporterError): void {
    const page = answer instanceof KeyporterError ? undefined : answer.page;
    const { url, urls = [] } = (input instanceof Object ? input : {}) as { url?: unknown; urls?: unknown };
    const aims = [typeof url === 'string' ? url : (page?.url ?? name), page?.url, ...[urls].flat()] as Setback['aim'][];
    const error = answer instanceof KeyporterError ? answer : page && errorPage(page);
    // Steps that work later say nothing about those that were refused.
    if (error) this.#setbacks.push({ error, aim: name === browserAct.name ? undefined : aims[0] });
    else {
      const isWork =
        page !== undefined || name === authenticatedFetch.name || !TOOLS.some((tool) => tool.name === name);
      const isOvercome = ({ error, aim }: Setback): boolean =>
        (isWork && isSlip(error)) || (!!aim && aims.includes(aim));
      this.hasWorked ||= isWork;
      const missing = (answer as ToolOutput).failures?.map(({ url, error }) => ({ error, aim: url })) ?? [];
      this.#setbacks = [...this.#setbacks.filter((setback) => !isOvercome(setback)), ...missing];
    }
  }
}

function isSlip({ code }: KeyporterError): boolean {
  return SLIPS.has(code);
}

/** The browser shows such a page, where a fetch would fail. */
function errorPage({ url, status }: NonNullable<ToolOutput['page']>): KeyporterError | undefined {
  if (status < 400) return undefined;
  const code = CODES_OF_STATUSES[status] ?? (status >= 500 ? 'site_error' : 'action_failed');
  return new KeyporterError(code, `${url} answered with HTTP ${status}. Check the site, and run it again.`);
}
