import { z } from 'zod';
import { KeyporterError } from '../contract/errors.ts';
import { sizeInWords } from '../contract/file-name.ts';
import { LIMITS } from '../contract/limits.ts';
import { textOrEmpty } from './arguments.ts';
import { describeFile } from './runs/run-files.ts';
import { defineTool } from './tool.ts';

const DATA_URL = /^data:[^,]{0,200};base64,/;
const CONTENT = new Set(['text', 'base64']);

export const putFile = defineTool({
  name: 'put_file',
  description: 'Make a file to upload, or for your user. Gives its handle.',
  needs: 'site',
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  input: z.object({ name: z.string().min(1).max(1000), text: textOrEmpty, base64: textOrEmpty }),
  keptInput: (input) =>
    Object.fromEntries(
      Object.entries(input).map(([key, value]) => [
        key,
        CONTENT.has(key) && typeof value === 'string' ? `[${value.length} characters, kept as the file]` : value,
      ]),
    ),
  async call({ name, text, base64 }, { run }) {
    // Some models fill in every argument, and leave the one that they do not mean empty.
    if ((text && base64) || (text ?? base64) === undefined)
      throw new KeyporterError('invalid_request', "Give the file's content as `text` or as `base64`, and not both.");
    const bytes = base64 ? decode(base64) : Buffer.from(text ?? '');
    if (bytes.length > LIMITS.putFileBytes) {
      throw new KeyporterError(
        'request_too_large',
        `put_file takes up to ${sizeInWords(LIMITS.putFileBytes)}. Your user can give more with \`keyporter file put\`.`,
      );
    }
    return { text: `Kept as ${describeFile(await run.files.put({ name, bytes }))}.` };
  },
});

/** Node skips what it cannot decode, which would leave a broken file that looks whole. */
function decode(given: string): Buffer {
  const written = given.replace(DATA_URL, '').replace(/\s+/g, '');
  const digits = written.replace(/={1,2}$/, '');
  if (!/[^\w+/-]/.test(digits) && digits.length % 4 !== 1 && (digits === written || written.length % 4 === 0))
    return Buffer.from(digits, 'base64');
  throw new KeyporterError('invalid_request', '`base64` is not valid base64, or is cut short. For text, use `text`.');
}
