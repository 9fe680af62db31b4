import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { paginate } from '../../../src/engines/readable/paging.ts';
import { readDocument } from '../../../src/engines/readable/read.ts';

/** A response with this body, from a site whose password is `secret`. */
export function response(body, { secret, ...overrides } = {}) {
  const redactor = new Redactor();
  if (secret) redactor.add(new Secret(secret), 'password');
  const defaults = { contentType: 'text/html; charset=utf-8', url: 'https://shop.test/orders/?q=1', mode: 'auto' };
  return { bytes: Buffer.from(body), redactor, ...defaults, ...overrides };
}

/** The reading of a page, with all its Markdown as `text`. */
export async function read(body, options) {
  const reading = await readDocument(response(body, options));
  return { ...reading, text: paginate(reading.blocks, { maxTokens: Number.POSITIVE_INFINITY }).text };
}

export async function markdown(body, options) {
  return (await read(body, { mode: 'full', ...options })).text;
}
