import { MASK } from '../core/redact/redactor.ts';
import { LINK_TAG } from '../engines/readable/run-redactor.ts';

const MASKED = `Secrets are masked as ${MASK}.`;
export const MASKED_IS_NOT_SEARCHED = 'Masked text is not searched.';

/** The line that says that a text has masks, if it has. It tells nothing that the text does not show. */
export function maskNote(text: string): string | undefined {
  if (!text.includes(MASK)) return undefined;
  return LINK_TAG.test(text) ? `${MASKED} Such links work if copied whole.` : MASKED;
}

/** For a result that did not come with that line: one that is no page, or that only the last pass has masked. */
export function withMaskNote(text: string): string {
  const note = text.includes(MASKED) ? undefined : maskNote(text);
  return note ? `${note}\n${text}` : text;
}
