import { read } from '../src/engines/chromium/page/storage.ts';

/** Runs in a page of the site. The result is text, since Chrome's own conversion does not keep every value. */
export async function readAsJson(): Promise<string | undefined> {
  return JSON.stringify(await read());
}
