import type { SessionState } from '../../../contract/session.ts';
import { cookiesInHeader, webUrl } from './exported-cookie.ts';
import { cookieHeadersIn, userAgentIn } from './headers.ts';
import { invalidImport } from './import-text.ts';
import { shellWords, type Word } from './shell-words.ts';

const MAX_COMMAND_LENGTH = 4 * 2 ** 20;
const START = /^\s*(?:[$>] )?curl(?:\.exe)?\s/i;

/** Options that amount to a header, with the start of that header. */
const AS_HEADER = new Map([
  ['-H', ''],
  ['--header', ''],
  ['-b', 'Cookie: '],
  ['--cookie', 'Cookie: '],
  ['-A', 'User-Agent: '],
  ['--user-agent', 'User-Agent: '],
]);
/** Other options whose value could be taken for the URL or for an option. */
const TAKES_VALUE = /^(?:-[deFuxXo]|--(?:data.*|json|form.*|referer|user|proxy|request|output))$/;

interface CurlRequest {
  url?: URL;
  headers: Word[];
}

/** Whether the text is a curl command. */
export function isCurl(text: string): boolean {
  return START.test(text);
}

/** "Copy all as cURL" gives one command after another. */
function requestsIn(words: Word[]): CurlRequest[] {
  const requests: CurlRequest[] = [];
  for (let at = 0; at < words.length; at++) {
    const { text, line } = words[at] as Word;
    if (/^curl(?:\.exe)?$/i.test(text)) requests.push({ headers: [] });
    const request = requests.at(-1);
    if (!request) continue;
    const [, option = text, attached] = /^(-[HbA]|--[\w-]+(?==))=?(.+)$/s.exec(text) ?? [];
    const start = AS_HEADER.get(option);
    const takesValue = start !== undefined || TAKES_VALUE.test(option);
    const value = attached ?? (takesValue ? words[++at]?.text : text) ?? '';
    if (start !== undefined) request.headers.push({ text: start + value, line });
    else if (!takesValue) request.url ??= webUrl(value);
  }
  return requests;
}

/** Reads the cookies and the User-Agent out of a browser's "Copy as cURL". */
export function parseCurl(text: string, siteUrl: URL): SessionState {
  if (text.length > MAX_COMMAND_LENGTH) {
    throw invalidImport('The command is longer than 4 MB. Copy the request for a page, not for an upload.');
  }
  const requests = requestsIn(shellWords(text));
  const cookies = requests.flatMap(({ url = siteUrl, headers }) =>
    headers.flatMap(({ text: header, line }) =>
      cookieHeadersIn([header])
        // Without `=`, curl's --cookie names a file.
        .filter(({ value }) => value.includes('='))
        .flatMap(({ value }) => cookiesInHeader(value, url, `A cookie on line ${line}`)),
    ),
  );
  const headers = requests.flatMap((request) => request.headers.map((header) => header.text));
  return { cookies, origins: [], userAgent: userAgentIn(headers) };
}
