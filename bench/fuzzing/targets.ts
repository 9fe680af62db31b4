import assert from 'node:assert';
import { strFromU8, unzipSync } from 'fflate';
import { Secret } from '../../src/contract/secret.ts';
import { defaultBoundary, insideBoundary, parseDomain, widens } from '../../src/core/policy/boundary.ts';
import { parsePathLimit, withinPaths } from '../../src/core/policy/paths.ts';
import { parseWebUrl } from '../../src/core/policy/url.ts';
import { Redactor } from '../../src/core/redact/redactor.ts';
import { cookieHeader } from '../../src/engines/fetch/jar.ts';
import { checkPlan } from '../../src/engines/procedures/check-plan.ts';
import { convert } from '../../src/engines/readable/convert.ts';
import type { Block, ReadMode } from '../../src/engines/readable/document.ts';
import { paginate } from '../../src/engines/readable/paging.ts';
import { readDocument } from '../../src/engines/readable/read.ts';
import { isActionLink } from '../../src/engines/writes/links.ts';
import { parseLogins } from '../../src/features/imports/formats/parse-logins.ts';
import { parseSession } from '../../src/features/imports/formats/parse-session.ts';
import { parseMail } from '../../src/features/mail/parse.ts';
import { parseProcedureFile } from '../../src/features/procedures/procedure-file.ts';
import { parseDefinitionFile } from '../../src/features/runner/definition-file.ts';
import { nodeOfCursor } from '../../src/tools/page-copies.ts';
import { maskMail, showMail } from '../../src/tools/show-mail.ts';
import { zip } from '../../test/engines/readable/formats/files.ts';
import { pick, type Random } from './mutate.ts';
import * as samples from './samples.ts';

export interface Target {
  samples: string[];
  /** Reads one input, and gives whatever an agent or a log would be shown of it. A broken promise is thrown. */
  read(bytes: Buffer, random: Random): unknown;
}

const SITE = new URL('https://shop.example/orders/');
const MODES: ReadMode[] = ['auto', 'article', 'full'];
const redactor = new Redactor();
redactor.add(new Secret(samples.SECRET), 'password');

async function blocksOf(bytes: Uint8Array, contentType: string, mode: ReadMode): Promise<Block[]> {
  // PDF.js is only ever run in a worker, which outlives its stray failures.
  const read = contentType === 'application/pdf' ? readDocument : convert;
  const reading = await read({ bytes, contentType, url: SITE.href, mode, redactor });
  return reading.kind === 'text' ? [{ kind: 'text', text: reading.title }, ...reading.blocks] : [];
}

function documents(contentType: string, of: string[]): Target {
  const read: Target['read'] = async (bytes, random) =>
    paginate(await blocksOf(bytes, contentType, pick(MODES, random)), { maxTokens: Infinity }).text;
  return { samples: of, read };
}

/** Changes to a zip only break its checksums, so the XML is changed and then packed. */
function office(file: Uint8Array, path: string): Target {
  const parts = Object.fromEntries(Object.entries(unzipSync(file)).map(([name, part]) => [name, strFromU8(part)]));
  const { read } = documents('application/octet-stream', []);
  return {
    samples: [parts[path] ?? ''],
    read: (bytes, random) => read(Buffer.from(zip({ ...parts, [path]: bytes.toString() })), random),
  };
}

function readAddress(bytes: Buffer): void {
  const url = parseWebUrl(bytes.toString());
  isActionLink(url);
  assert(insideBoundary(defaultBoundary(url), url), 'A site is outside its own boundary');
}

function readDomain(bytes: Buffer): void {
  const domain = parseDomain(bytes.toString());
  assert(parseDomain(domain) === domain, 'A stored domain reads as another');
  assert(!widens([domain], [domain]), 'A boundary widens itself');
}

function readPathLimit(bytes: Buffer): void {
  const limit = parsePathLimit(bytes.toString());
  const url = new URL(SITE.origin + limit);
  withinPaths([limit], url);
  assert(
    !withinPaths(['/orders'], url) || /^\/+orders/i.test(url.pathname.replace(/%[\da-f]{2}/gi, unescape)),
    'A path escapes its limit',
  );
}

function readSession(bytes: Buffer): void {
  const state = parseSession(bytes, SITE).state;
  new Redactor().addSession(state);
  assert(!/[\r\n\0]/.test(cookieHeader(state, SITE) ?? ''), 'A cookie breaks its header');
}

async function readPages(bytes: Buffer, random: Random): Promise<void> {
  nodeOfCursor(bytes.toString().slice(0, 100));
  const blocks = await blocksOf(bytes, 'text/html', 'full');
  const at = random(bytes.length);
  const options = {
    maxTokens: 50 + random(bytes.length),
    ...(random(2) && { find: bytes.toString('utf8', at, at + 12) }),
  };
  paginate(blocks, { ...options, from: random(2 * bytes.length) });
  for (let from: number | undefined = 0; from !== undefined; ) {
    const { next }: { next?: number } = paginate(blocks, { ...options, from });
    assert(next === undefined || next > from, 'A cursor does not advance');
    from = next;
  }
}

export const TARGETS: Record<string, Target> = {
  URLs: { samples: samples.URLS, read: readAddress },
  Boundaries: { samples: samples.DOMAINS, read: readDomain },
  'Path limits': { samples: samples.PATHS, read: readPathLimit },
  'Session imports': { samples: samples.SESSIONS, read: readSession },
  // A change can move the password into another column, where it is rightly shown, so only errors are searched.
  'Login imports': { samples: samples.LOGINS, read: (bytes) => void parseLogins(bytes) },
  Redactor: { samples: samples.ECHOES, read: (bytes) => `${redactor.text(`${bytes}`)} ${redactor.url(`${bytes}`)}` },
  HTML: documents('text/html', samples.PAGES),
  JSON: documents('application/json', samples.JSON_FILES),
  CSV: documents('text/csv', samples.LOGINS),
  'XML and feeds': documents('application/xml', samples.XML_FILES),
  xlsx: office(samples.WORKBOOK, 'xl/worksheets/Orders.xml'),
  docx: office(samples.LETTER, 'word/document.xml'),
  PDF: documents('application/pdf', samples.PDF_FILES),
  'Paging and cursors': { samples: samples.PAGES, read: readPages },
  'Mail and its links': {
    samples: samples.MAILS,
    read: async (bytes) => showMail(maskMail((await parseMail(bytes, 'now')).mail, (text) => redactor.text(text))),
  },
  Definitions: { samples: samples.DEFINITIONS, read: (bytes) => void parseDefinitionFile(bytes) },
  Procedures: { samples: samples.PROCEDURES, read: (bytes) => checkPlan(parseProcedureFile(bytes).input) },
};
