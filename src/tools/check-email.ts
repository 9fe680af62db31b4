import { z } from 'zod';
import type { Run } from './runs/run.ts';
import { maskMail, showMail } from './show-mail.ts';
import { defineTool } from './tool.ts';

/** Under the minute after which many MCP clients give up on a call. */
const DEFAULT_SECONDS = 30;
const MOST_SECONDS = 100;

export const checkEmail = defineTool({
  name: 'check_email',
  description: "Wait for the next message to this run's address. Its links are numbered from 1.",
  needs: 'site',
  annotations: { readOnlyHint: true },
  input: z.object({ seconds: z.number().min(0).max(MOST_SECONDS).optional() }),
  async call({ seconds = DEFAULT_SECONDS }, { inboxOf, run, signal }) {
    const inbox = await inboxOf(run);
    const mail = await inbox.next({ timeoutMs: seconds * 1000, signal });
    if (!mail) return { text: `No new mail came to ${inbox.address} in ${seconds} s. Call again to wait longer.` };
    return { text: showMail(maskMail(mail, maskedFor(run))) };
  },
});

/** Masks a text of a message as this run is shown it. */
export function maskedFor({ mask }: Run): (text: string) => string {
  return (text) => mask.redactor.url(mask.secrets(text));
}
