import { KeyporterError } from '../../contract/errors.ts';
import type { Download } from '../chromium/downloads.ts';
import { headingBlock } from '../readable/blocks.ts';
import type { Block } from '../readable/document.ts';
import { readDocument } from '../readable/read.ts';
import { excerpt } from './control-text.ts';
import type { StepContext } from './step-context.ts';

/** Keeps a download in the run's files, notes its handle, and gives its text if it has any. */
export async function keepDownload(context: StepContext, download: Download): Promise<Block[]> {
  const { options, notes, signal } = context;
  const redactor = await context.redactor();
  const { name, url, bytes, error } = download;
  const shownName = excerpt(redactor.text(name));
  if (error) {
    notes.add(`${shownName} was not downloaded. ${error.message}`);
    return [];
  }
  const handle = options.files.add({ name, bytes });
  notes.add(`Downloaded ${shownName} (${bytes.length} bytes) as ${handle}.`);
  try {
    const reading = await readDocument({
      bytes,
      contentType: undefined,
      url,
      fileName: name,
      mode: 'full',
      redactor,
      signal,
    });
    return reading.kind === 'text' ? [headingBlock(1, `Download ${handle}`), ...reading.blocks] : [];
  } catch (failure) {
    if (!(failure instanceof KeyporterError)) throw failure;
    notes.add(`${handle} can be uploaded, but not read. ${failure.message}`);
    return [];
  }
}
