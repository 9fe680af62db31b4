import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Unzip, UnzipInflate } from 'fflate';
import { KeyporterError } from '../../../contract/errors.ts';
import { damaged, FORMAT_LIMITS, MB, tooComplex } from '../limits.ts';
import { childAt, childrenOf, parseXml, textOf, type XmlElement } from './xml-tree.ts';

/** Deflate expands at most a thousandfold, so one step cannot run far past a limit. */
const STEP_BYTES = 16 * 1024;
const HONEST_RATIO = 200;
const ALWAYS_HONEST_BYTES = 32 * MB;
const WANTED_PART = /^(?:word|xl|docprops)\/.*\.(?:xml|rels)$/;

function checkUnpacked(unpacked: number, packed: number): void {
  if (unpacked > ALWAYS_HONEST_BYTES && unpacked > packed * HONEST_RATIO) {
    throw new KeyporterError(
      'compression_bomb',
      `The file unpacks to over ${HONEST_RATIO} times its size, which no real document does. Skip this URL.`,
    );
  }
  if (unpacked > FORMAT_LIMITS.unpackedBytes)
    throw tooComplex(`The file has over ${FORMAT_LIMITS.unpackedBytes / MB} MB of XML.`);
}

/** Counts what really comes out, because the sizes that a zip declares may be lies. */
function unzipParts(bytes: Uint8Array): Map<string, Uint8Array[]> {
  const parts = new Map<string, Uint8Array[]>();
  let unpacked = 0;
  const unzip = new Unzip((file) => {
    const name = file.name.toLowerCase().replaceAll('\\', '/');
    if (!WANTED_PART.test(name)) return;
    const chunks: Uint8Array[] = [];
    parts.set(name, chunks);
    file.ondata = (error, chunk) => {
      if (error) throw error;
      unpacked += chunk.length;
      chunks.push(chunk);
    };
    file.start();
  });
  unzip.register(UnzipInflate);
  for (let at = 0; at < bytes.length; at += STEP_BYTES) {
    try {
      unzip.push(bytes.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= bytes.length);
    } catch {
      throw damaged('zip or Office file');
    }
    checkUnpacked(unpacked, at + STEP_BYTES);
  }
  return parts;
}

/** The XML parts of an xlsx or docx file. */
export class OfficePackage {
  readonly #parts: Map<string, Uint8Array[]>;

  constructor(bytes: Uint8Array) {
    this.#parts = unzipParts(bytes);
  }

  /** The path of the first part that matches. */
  find(pattern: RegExp): string | undefined {
    return [...this.#parts.keys()].find((path) => pattern.test(path));
  }

  /** A part's top element. Each part is given once, so that a file cannot multiply its work by naming one often. */
  take(path: string | undefined, take?: (element: XmlElement) => boolean): XmlElement | undefined {
    const key = path?.toLowerCase() ?? '';
    const chunks = this.#parts.get(key);
    this.#parts.delete(key);
    return chunks && childrenOf(parseXml(legacyHookDecode(Buffer.concat(chunks), 'utf-8'), take))[0];
  }

  /** What a part refers to, by id: the paths of other parts, and outside URLs. */
  targetsOf(path: string): Map<string | undefined, string> {
    const relationships = childrenOf(this.take(path.replace(/[^/]+$/, '_rels/$&.rels')));
    const resolve = (target: string): string =>
      target.startsWith('/') ? target.slice(1) : path.replace(/[^/]+$/, '') + target;
    return new Map(
      relationships.map(({ attributes: { Id, Target = '', TargetMode } }) => [
        Id,
        TargetMode === 'External' ? Target : resolve(Target),
      ]),
    );
  }

  title(): string {
    return textOf(childAt(this.take('docProps/core.xml'), 'title'));
  }
}
