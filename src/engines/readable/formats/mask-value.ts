import type { Redactor } from '../../../core/redact/redactor.ts';

const WEB_ADDRESS = /^https?:\/\/\S+$/;

/** Masks a named value, such as a property or a cell under its header. */
export function maskValue(name: string, value: string, redactor: Redactor): string {
  return WEB_ADDRESS.test(value) ? redactor.url(value) : redactor.field(name, value);
}
