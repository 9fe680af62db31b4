import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import type { PageRead } from '../../engines/read/page-read.ts';
import { readPage } from '../../engines/read/read-page.ts';
import type { ReadMode } from '../../engines/readable/document.ts';
import { readDocument } from '../../engines/readable/read.ts';
import { HANDLE, type KeptFile, maskedFileNote, type RunFile } from '../../engines/view/run-files.ts';
import type { Address } from '../masked-links.ts';
import { describeFile } from '../runs/run-files.ts';
import type { ToolContext } from '../tool.ts';

export interface AddressRead extends Omit<PageRead, 'reading'> {
  /** Absent for a file that is kept, and is of a type that is not read. */
  reading: PageRead['reading'] | undefined;
  /** Absent for a file that came from no site. */
  lease: Lease | undefined;
}

/** Reads one page under a lease of its own, or one of the run's files. */
export async function readAddress(
  context: ToolContext,
  address: Address,
  mode: ReadMode | undefined,
): Promise<AddressRead> {
  if (HANDLE.test(address.url)) return readKept(context, address.url, mode ?? 'full');
  const lease = await context.lease(context.pages.locate(context, address));
  const { url, reading, file, ...page } = await readPage(context.engines, lease, mode ?? 'auto');
  const kept = file && (await keep(context, lease, file));
  const isKept = kept !== undefined && !(kept instanceof KeyporterError);
  const notes = kept ? notesOn(kept) : [];
  // An image is passed on byte for byte, with whatever its metadata holds.
  if (kept instanceof KeyporterError && kept.code === 'file_holds_secret' && 'bytes' in reading) throw kept;
  if (!(reading instanceof KeyporterError))
    return { isPartial: page.isPartial, url, reading, notes: [...notes, ...page.notes], lease };
  // A file of a type that is not read has been fetched all the same. One that should be readable and is not, is a fault.
  if (isKept && (reading.code === 'unsupported_content' || reading.code === 'response_too_large'))
    return {
      url,
      reading: undefined,
      notes: [...notes, `It can be uploaded, but not read. ${reading.message}`],
      lease,
    };
  throw new KeyporterError(reading.code, [reading.message, ...notes].join(' '));
}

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

/** A site's file is read under a lease, as its pages are. */
async function readKept(context: ToolContext, handle: string, mode: ReadMode): Promise<AddressRead> {
  const { signal, run } = context;
  const file = await run.files.open(handle);
  const lease = file.siteId ? await context.lease({ site: file.siteId, detail: handle }) : undefined;
  const { bytes, name: fileName } = file;
  const redactor = lease?.redactor ?? new Redactor();
  const contentType = /\.html?$/i.test(fileName) ? 'text/html' : undefined;
  const reading = await readDocument({ bytes, contentType, fileName, url: `file:${handle}`, mode, redactor, signal });
  return { url: handle, reading, notes: maskedFileNote(file), lease };
}
