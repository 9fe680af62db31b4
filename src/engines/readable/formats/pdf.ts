import { getDocumentProxy } from 'unpdf';
import { KeyporterError } from '../../../contract/errors.ts';
import type { Redactor } from '../../../core/redact/redactor.ts';
import { headingBlock, listBlock, textBlock } from '../blocks.ts';
import type { Block, Content, ReadInput } from '../document.ts';
import { escapeInline, escapeMarkdown } from '../escape.ts';
import { damaged, FORMAT_LIMITS, tooComplex } from '../limits.ts';
import { maskLines } from '../pieces.ts';
import { linkerFor } from './link.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type PdfPage = Awaited<ReturnType<Pdf['getPage']>>;

interface Annotation {
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  password?: boolean;
  hidden?: boolean;
  url?: string;
}

/** Lines in the order that they are drawn. A gap wider than the type is high becomes a tab, which keeps columns apart. */
async function textOf(page: PdfPage): Promise<string> {
  let text = '';
  let height = 0;
  for (const item of (await page.getTextContent()).items) {
    if (!('str' in item)) continue;
    height = item.height || height;
    text += (item.str === ' ' && item.width > height ? '\t' : item.str) + (item.hasEOL ? '\n' : '');
  }
  return text;
}

function fieldLine(annotation: Annotation, redactor: Redactor): string {
  const { fieldName = '', alternativeText, fieldValue, password, hidden } = annotation;
  const value = [fieldValue ?? []].flat().join(', ');
  if (value === '' || password || hidden) return '';
  const line = `${redactor.text(alternativeText || fieldName)}: ${redactor.field(fieldName, value)}`;
  return `- ${escapeInline(line.replace(/\s+/g, ' '))}`;
}

/** What is typed into a form, and where links lead, is not part of a page's text. */
async function fieldsAndLinks(page: PdfPage, input: ReadInput): Promise<string[]> {
  const annotations: Annotation[] = await page.getAnnotations();
  const link = linkerFor(input);
  const lines = annotations.map((annotation) =>
    annotation.url ? `- ${link('Link', annotation.url)}` : fieldLine(annotation, input.redactor),
  );
  return [...new Set(lines)].filter((line) => line !== '');
}

async function pageBlocks(page: PdfPage, input: ReadInput): Promise<Block[]> {
  const lines = maskLines(await textOf(page), input.redactor).filter((line) => line.trim() !== '');
  const lists = [lines.map(escapeMarkdown), await fieldsAndLinks(page, input)].filter((list) => list.length > 0);
  page.cleanup();
  return lists.length > 0 ? lists.map(listBlock) : [textBlock('(No text on this page. It may be a scanned image.)')];
}

function explain(error: unknown): KeyporterError {
  if (error instanceof KeyporterError) return error;
  if ((error as Error).name !== 'PasswordException') return damaged('PDF');
  return new KeyporterError('unreadable_content', `The PDF is locked with a password of its own.`);
}

/** The text of a PDF, line by line under a heading for each page. */
export async function readPdf(input: ReadInput): Promise<Content> {
  let pdf: Pdf | undefined;
  try {
    // PDF.js takes over the buffer that it is given, and would print its warnings to standard output.
    pdf = await getDocumentProxy(new Uint8Array(input.bytes), { verbosity: 0 });
    if (pdf.numPages > FORMAT_LIMITS.pdfPages) throw tooComplex(`The file has over ${FORMAT_LIMITS.pdfPages} pages.`);
    const blocks: Block[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      input.signal?.throwIfAborted();
      blocks.push(headingBlock(2, `Page ${number}`), ...(await pageBlocks(await pdf.getPage(number), input)));
    }
    const { Title } = (await pdf.getMetadata()).info as { Title?: unknown };
    return { title: typeof Title === 'string' ? Title : '', blocks };
  } catch (error) {
    input.signal?.throwIfAborted();
    throw explain(error);
  } finally {
    await pdf?.loadingTask.destroy();
  }
}
