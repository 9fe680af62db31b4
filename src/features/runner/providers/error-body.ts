/** What a provider said of a failure. */
export interface Complaint {
  message: string;
  /** Its codes, types and quota names. */
  codes: string[];
  /** The status that an error inside a stream stands for. */
  status?: number;
  retryMs?: number;
}

const MESSAGES = new Set(['message', 'msg', 'detail', 'error', 'raw']);
const CODES = new Set(['code', 'type', 'status', 'reason', 'quotaId']);
/** Only these are entered. Others may repeat the request, with the pages and the reasoning in it. */
const NESTS = new Set([...MESSAGES, 'errors', 'innererror', 'metadata', 'details', 'violations']);
const DEEPEST = 8;

/** Reads the body of a refusal, in any provider's shape. Gateways wrap one in another, often as a string. */
export function readErrorBody(body: string): Complaint {
  const complaint: Complaint = { message: '', codes: [] };
  const messages = new Set<string>();
  const visit = (key: string, given: unknown, depth: number): void => {
    const value = typeof given === 'string' && MESSAGES.has(key) ? (parse(given) ?? given) : given;
    if (typeof value === 'string') {
      if (MESSAGES.has(key)) messages.add(value.replace(/\s+/g, ' ').trim());
      if (CODES.has(key)) complaint.codes.push(value);
      if (key === 'retryDelay') complaint.retryMs = Number.parseFloat(value) * 1000 || undefined;
    } else if (typeof value === 'number') {
      if (key === 'code' && value >= 400 && value < 600) complaint.status ??= value;
    } else if (value && NESTS.has(key) && depth < DEEPEST) {
      for (const [name, inner] of Object.entries(value)) visit(Array.isArray(value) ? key : name, inner, depth + 1);
    }
  };
  visit('error', body, 0);
  return { ...complaint, message: [...messages].join(' ').trim() };
}

/** The error that ended a stream of events or of JSON lines, if one did. */
export function readStreamError(stream: string): Complaint | undefined {
  for (const line of stream.split('\n').reverse()) {
    const event = line.includes('error') ? parse(line.replace(/^data:/, '')) : undefined;
    const error = event?.error ?? (event?.response as typeof event)?.error ?? (event?.type === 'error' && event);
    if (error) return readErrorBody(JSON.stringify({ error }));
  }
  return undefined;
}

function parse(text: string): Record<string, unknown> | undefined {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
