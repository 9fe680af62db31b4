import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { sizeInWords } from '../../contract/file-name.ts';
import type { Download } from '../chromium/downloads.ts';
import { headingBlock } from '../readable/blocks.ts';
import type { Block } from '../readable/document.ts';
import { readDocument } from '../readable/read.ts';
import { excerpt } from './control-text.ts';
import { maskedFileNote } from './run-files.ts';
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
  const [kept, reading] = await Promise.all([
    options.files.keep({ name, bytes }, redactor, signal).catch(asRefusal),
    readDocument({ bytes, contentType: undefined, url, fileName: name, mode: 'full', redactor, signal }).catch(
      asRefusal,
    ),
  ]);
  const said = `Downloaded ${shownName} (${sizeInWords(bytes.length)})`;
  const isKept = !(kept instanceof KeyporterError);
  const told = isKept
    ? [`${said} as ${kept.handle}.`, ...maskedFileNote(kept)]
    : [`${said}, but it is not kept. ${kept.message}`];
  for (const note of told) notes.add(note);
  if (reading instanceof KeyporterError) {
    if (isKept) notes.add(`${kept.handle} can be uploaded, but not read. ${reading.message}`);
    return [];
  }
  const heading = headingBlock(1, isKept ? `Download ${kept.handle}` : 'Download');
  return reading.kind === 'text' ? [heading, ...reading.blocks] : [];
}
