/** The pause that a `Retry-After` header asks for, as seconds or as a date. Nothing if it cannot be read. */
export function retryAfterMs(header: string | null | undefined): number | undefined {
  const text = header?.trim() ?? '';
  if (/^\d+(?:\.\d+)?$/.test(text)) return Number(text) * 1000;
  // Every form of HTTP date starts with a weekday and is in GMT. The parser alone would take `-1` for a year.
  const date = /^[a-z]{3}/i.test(text) ? Date.parse(`${text.replace(/ GMT$/, '')} GMT`) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}
