import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { KeyporterError } from '../../../contract/errors.ts';

/** @param detail names the place, the cause and the next step. It must quote nothing from the file. */
export function invalidImport(detail: string): KeyporterError {
  return new KeyporterError('invalid_import', detail);
}

/** An exported file as text with `\n` line ends. A wrongly decoded password would be rejected, so nothing is guessed. */
export function importText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, 'utf-8').replace(/\r{1,2}\n|\r/g, '\n');
  if (text.trim() === '') throw invalidImport('The file is empty. Export it again.');
  return text;
}

/** Refuses text that had bytes which are not UTF-8. */
export function requireUtf8(text: string, place: string): void {
  if (text.includes('\ufffd') || text.includes('\0')) {
    throw invalidImport(`${place} is not UTF-8 text. Use the file as it was exported, or save it as UTF-8.`);
  }
}
