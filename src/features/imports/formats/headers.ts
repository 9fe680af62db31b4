import type { SessionState } from '../../../contract/session.ts';
import { cookiesInHeader } from './exported-cookie.ts';
import { invalidImport } from './import-text.ts';

const PAIRS = /^[^\s=;:,<]+ ?=/;

/** The value of a header among `Name: value` lines. Developer tools put it on the line after its name. */
function headerIn(lines: string[], name: RegExp): { value: string; line: number }[] {
  return lines.flatMap((line, index) => {
    if (!name.test(line)) return [];
    return [{ value: line.replace(name, '') || (lines[index + 1] ?? ''), line: index + 1 }];
  });
}

/** The `User-Agent` among header lines. */
export function userAgentIn(lines: string[]): string | undefined {
  return headerIn(lines, /^user-agent(?::|\t|$)\s*/i)[0]?.value;
}

/** The values of the `Cookie` headers among header lines. */
export function cookieHeadersIn(lines: string[]): { value: string; line: number }[] {
  return headerIn(lines, /^cookie(?::|\t|$)\s*/i);
}

/** A bare `a=1; b=2`, perhaps in quotes, or with one cookie on each line. */
function barePairs(lines: string[]): { value: string; line: number }[] {
  return lines.flatMap((written, index) => {
    const value = written.replace(/^(["'])(.*)\1$/, '$2');
    if (value === '') return [];
    if (PAIRS.test(value)) return [{ value, line: index + 1 }];
    throw invalidImport(
      `Line ${index + 1} fits no format that Keyporter imports. Give a Playwright or Puppeteer state, an ` +
        'extension\'s JSON, a cookies.txt, a HAR, a Cookie header or a "Copy as cURL" command.',
    );
  });
}

/** Reads a pasted `Cookie` header, with or without its name and the request's other headers. */
export function parseHeaders(text: string, siteUrl: URL): SessionState {
  const lines = text.split('\n').map((line) => line.trim());
  const named = cookieHeadersIn(lines);
  for (const { line, value } of named) {
    const next = lines[line] ?? '';
    if (next !== '' && next !== value && !/^:?[\w-]+(?::|\t|$)/.test(next)) {
      throw invalidImport(`The Cookie header breaks off at the end of line ${line}. Paste it as one line.`);
    }
  }
  const cookies = (named.length > 0 ? named : barePairs(lines)).flatMap(({ value, line }) => {
    if (value.includes('…')) {
      throw invalidImport(`Line ${line} was shortened with "…" by the browser. Copy the raw header instead.`);
    }
    return cookiesInHeader(value, siteUrl, `A cookie on line ${line}`);
  });
  return { cookies, origins: [], userAgent: userAgentIn(lines) };
}
