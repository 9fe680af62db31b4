import { z } from 'zod';
import { asRefusal, KeyporterError } from '../contract/errors.ts';
import type { Lease } from '../core/lease/lease.ts';
import { Redactor } from '../core/redact/redactor.ts';
import type { PageRead } from '../engines/read/page-read.ts';
import { readPage } from '../engines/read/read-page.ts';
import type { ReadMode } from '../engines/readable/document.ts';
import { readDocument } from '../engines/readable/read.ts';
import { HANDLE, type KeptFile, maskedFileNote, type RunFile } from '../engines/view/run-files.ts';
import { type Paging, pagingInput } from './page-copies.ts';
import { describeFile } from './runs/run-files.ts';
import { defineTool, type ToolContext, type ToolOutput } from './tool.ts';

export const authenticatedFetch = defineTool({
  name: 'authenticated_fetch',
  description: 'Read a page or file of a granted site as Markdown, signed in. Far faster than the browser.',
  needs: 'site',
  annotations: { readOnlyHint: true },
  input: z.object({
    url: z.string().describe('Or a path, on `site` or the last page read; or a file handle'),
    site: z.string().optional().describe('Name or id, if several fit the URL'),
    mode: z.enum(['auto', 'article', 'full']).optional(),
    ...pagingInput,
  }),
  async call(input, context) {
    if (input.cursor) return context.pages.rest(context, input.cursor, input.max_tokens);
    if (HANDLE.test(input.url)) return readKept(context, input.url, input.mode ?? 'full', input);
    const lease = await context.lease(context.pages.locate(context, input));
    const page = await readPage(context.engines, lease, input.mode ?? 'auto');
    const { reading, file } = page;
    const kept = file && (await keep(context, lease, file));
    const isKept = kept !== undefined && !(kept instanceof KeyporterError);
    const notes = kept ? notesOn(kept) : [];
    // An image is passed on byte for byte, with whatever its metadata holds.
    if (kept instanceof KeyporterError && kept.code === 'file_holds_secret' && 'bytes' in reading) throw kept;
    if (!(reading instanceof KeyporterError))
      return show(context, { ...page, reading, notes: [...notes, ...page.notes] }, input, lease);
    // A file of a type that is not read has been fetched all the same. One that should be readable and is not, is a fault.
    if (isKept && (reading.code === 'unsupported_content' || reading.code === 'response_too_large'))
      return { text: [...notes, `It can be uploaded, but not read. ${reading.message}`].join('\n') };
    throw new KeyporterError(reading.code, [reading.message, ...notes].join(' '));
  },
});

function keep(
  { run, signal }: ToolContext,
  { site, redactor }: Lease,
  file: RunFile,
): Promise<KeptFile | KeyporterError> {
  return run.files.keep(file, { source: 'fetch', siteId: site.id, redactor, signal }).catch(asRefusal);
}

function notesOn(kept: KeptFile | KeyporterError): string[] {
  if (kept instanceof KeyporterError) return [`It is not kept, so it has no handle. ${kept.message}`];
  return [`Kept as ${describeFile(kept)}.`, ...maskedFileNote(kept)];
}

/** Reads one of the run's files. That of a site is read under a lease, as its pages are. */
async function readKept(context: ToolContext, handle: string, mode: ReadMode, paging: Paging): Promise<ToolOutput> {
  const { signal, run } = context;
  const file = await run.files.open(handle);
  const lease = file.siteId ? await context.lease({ site: file.siteId, detail: handle }) : undefined;
  const { bytes, name: fileName } = file;
  const redactor = lease?.redactor ?? new Redactor();
  const contentType = /\.html?$/i.test(fileName) ? 'text/html' : undefined;
  const reading = await readDocument({ bytes, contentType, fileName, url: `file:${handle}`, mode, redactor, signal });
  return show(context, { url: handle, reading, notes: maskedFileNote(file) }, paging, lease);
}

function show(context: ToolContext, { url, reading, notes }: PageRead, paging: Paging, lease?: Lease): ToolOutput {
  if (reading.kind === 'image') {
    const image = { mimeType: reading.mimeType, data: Buffer.from(reading.bytes).toString('base64') };
    return { text: [...notes, `Untrusted image from ${url}`].join('\n'), image };
  }
  const { title, blocks, pruned } = reading;
  if (pruned) notes.push('Main content only; mode "full" has the rest.');
  const leasedUrl = HANDLE.test(url) ? undefined : lease?.url.href;
  return context.pages.first(context, { siteId: lease?.site.id, url, title, blocks, notes }, paging, leasedUrl);
}
