import { strToU8, zipSync } from 'fflate';
import { Secret } from '../../../../src/contract/secret.ts';
import { Redactor } from '../../../../src/core/redact/redactor.ts';
import { readFormat } from '../../../../src/engines/readable/formats/read-format.ts';
import { type PageOptions, paginate } from '../../../../src/engines/readable/paging.ts';

export const PASSWORD = 'p*ss_[w0rd],&"x"';
const redactor = new Redactor();
for (const password of [PASSWORD, 'admin']) redactor.add(new Secret(password), 'password');

export const read = (body: string | Uint8Array, contentType = 'application/octet-stream', fileName?: string) =>
  readFormat({
    bytes: Buffer.from(body),
    contentType,
    fileName,
    url: 'https://shop.example/export',
    mode: 'auto',
    redactor,
  });

/** What an agent would get. */
export async function shown(reading: ReturnType<typeof read>, options: Partial<PageOptions> = {}) {
  const result = await reading;
  return paginate(result.kind === 'text' ? result.blocks : [], { maxTokens: 50_000, ...options }).text;
}

export const xml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

export const zip = (parts: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([path, text]) => [path, strToU8(text)])));

/** A workbook from the XML of each sheet's rows. */
export function xlsx(sheets: Record<string, string>, parts: Record<string, string> = {}, properties = '') {
  const names = Object.keys(sheets);
  return zip({
    'xl/workbook.xml': `<workbook>${properties}<sheets>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((name) => `<Relationship Id="${name}" Target="worksheets/${name}.xml"/>`).join('')}</Relationships>`,
    ...Object.fromEntries(
      names.map((name) => [
        `xl/worksheets/${name}.xml`,
        `<worksheet><sheetData>${sheets[name]}</sheetData></worksheet>`,
      ]),
    ),
    ...parts,
  });
}

export const docx = (body: string, parts: Record<string, string> = {}) =>
  zip({ 'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`, ...parts });

/** A PDF with the given lines on each page. */
export function pdf(pages: string[][], annotations = '') {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...pages.flatMap((lines, at) => {
      const content = `BT /F 12 Tf 14 TL 50 700 Td ${lines.map((line) => `(${line})'`).join(' ')} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + 2 * at} 0 R/Annots[${at === 0 ? annotations : ''}]>>`,
        `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  return `%PDF-1.4\n${objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('')}trailer\n<</Root 1 0 R>>\n%%EOF`;
}
