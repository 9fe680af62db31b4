import type { ErrorCode } from '../../../contract/errors.ts';

/** The gateway answered, and not with a yes. Its own words are for the page's developer. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly status: number;

  constructor(code: ErrorCode, status: number, detail: string) {
    super(detail);
    this.code = code;
    this.status = status;
  }
}

/** What a visitor is told, and whether the way on is another try or another conversation. */
export interface Trouble {
  text: string;
  way: 'retry' | 'restart';
}

const CLOSED: Trouble = { text: 'This chat is closed for now.', way: 'retry' };
const UNFIT: Trouble = { text: 'That message could not be sent. Please shorten or reword it.', way: 'retry' };
const TROUBLES: Partial<Record<ErrorCode, Trouble>> = {
  link_expired: { text: 'This conversation is no longer kept.', way: 'restart' },
  limit_reached: { text: 'This conversation is full.', way: 'restart' },
  too_many_requests: { text: 'There are too many messages just now. Please wait a few minutes.', way: 'retry' },
  not_found: CLOSED,
  bad_origin: CLOSED,
  invalid_request: UNFIT,
  request_too_large: UNFIT,
};

export function troubleOf(error: unknown): Trouble {
  if (!(error instanceof Refusal)) return { text: 'The chat cannot be reached. Check your connection.', way: 'retry' };
  return TROUBLES[error.code] ?? { text: 'The assistant cannot answer just now.', way: 'retry' };
}
