import fc from 'fast-check';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { KeyporterError } from '../../../../src/contract/errors.ts';
import { docx, PASSWORD, pdf, read, shown, xlsx, xml, zip } from './files.ts';

const inline = (text: string, at = '') => `<c ${at && `r="${at}" `}t="inlineStr"><is><t>${xml(text)}</t></is></c>`;
const run = (text: string) => `<w:r><w:t>${xml(text)}</w:t></w:r>`;
const paragraph = (content: string, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;

describe('xlsx', () => {
  it('reads every sheet, with shared strings and gaps', async () => {
    const strings = `<sst><si><r><t>p*ss</t></r><r><t>${xml(PASSWORD.slice(4))}</t></r></si><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si></sst>`;
    const orders = `<row>${inline('A')}${inline('B')}${inline('C', 'XFD1')}</row><row r="1048576"><c r="B9" t="s"><v>1</v></c><c r="XFD9" t="b"><v>1</v></c></row>`;
    const file = xlsx(
      { Orders: orders, Keys: '<row><c t="s"><v>0</v></c><c><f>1+1</f></c></row>' },
      { 'xl/sharedStrings.xml': strings },
    );
    expect(await shown(read(file))).toBe(
      '## Orders\n\n| A | B | C |\n|---|---|---|\n| | 東京 | TRUE |\n\n## Keys\n\n| [redacted] | =1+1 |\n|---|---|',
    );
  });

  it.each([
    [14, '45292', '2024-01-01'],
    [14, '1', '1900-01-01'],
    [22, '45292.75', '2024-01-01 18:00:00'],
    [20, '0.5', '12:00:00'],
    [10, '0.07', '7%'],
    ['[h]:mm', '1.5', '36:00:00'],
    ['[$-407]d. mmmm', '45292', '2024-01-01'],
    ['[Red]0.0 "days"', '3.5', '3.5'],
    ['00000', '501', '00501'],
    ['General', '0.30000000000000004', '0.3'],
    [0, '12345678901234567890', '12345678901234567890'],
    [14, '43830', '2024-01-01', '<workbookPr date1904="1"/>'],
  ])('shows format %s of %s as %s', async (format, stored, expected, properties = '') => {
    const custom = `<numFmts><numFmt numFmtId="164" formatCode="${xml(String(format))}"/></numFmts>`;
    const styles = `<styleSheet>${custom}<cellXfs><xf/><xf numFmtId="${typeof format === 'number' ? format : 164}"/></cellXfs></styleSheet>`;
    const file = xlsx({ S: `<row><c s="1"><v>${stored}</v></c></row>` }, { 'xl/styles.xml': styles }, properties);
    expect(await shown(read(file))).toContain(`| ${expected} |`);
  });

  it('refuses a small file that stands for a vast table', async () => {
    const diagonal = Array.from(
      { length: 4000 },
      (_, at) => `<row>${inline('x', `${String(at).replace(/\d/g, (digit) => 'ABCDEFGHIJ'[+digit])}1`)}</row>`,
    );
    const repeated = '<row><c t="s"><v>0</v></c></row>'.repeat(4000);
    const strings = { 'xl/sharedStrings.xml': `<sst><si><t>${'x'.repeat(32_000)}</t></si></sst>` };
    for (const rows of [diagonal.join(''), repeated]) {
      await expect(read(xlsx({ S: rows }, strings))).rejects.toMatchObject({ code: 'page_too_complex' });
    }
  });
});

describe('docx', () => {
  it('reads headings, lists, tables, links and notes', async () => {
    const item = (text: string) => paragraph(run(text), '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>');
    const cell = (text: string, properties = '') =>
      `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(run(text))}</w:tc>`;
    const body = [
      paragraph(run('Terms'), '<w:pStyle w:val="berschrift2"/>'),
      paragraph(
        `${run('See ')}<w:hyperlink r:id="l">${run('pri')}${run('ces')}</w:hyperlink><w:r><w:footnoteReference w:id="2"/></w:r>`,
      ),
      item('Order') + item('Pay'),
      `<w:tbl><w:tr>${cell('A', '<w:gridSpan w:val="2"/>')}${cell('C')}</w:tr><w:tr>${cell('1')}${cell('2')}${cell('', '<w:vMerge/>')}</w:tr></w:tbl>`,
    ];
    const file = docx(body.join(''), {
      'word/styles.xml': '<w:styles><w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style></w:styles>',
      'word/numbering.xml':
        '<w:numbering><w:abstractNum w:abstractNumId="0"><w:lvl><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>',
      'word/_rels/document.xml.rels':
        '<R><R Id="l" Target="https://a.example/p" TargetMode="External"/><R Id="f" Target="footnotes.xml"/></R>',
      'word/footnotes.xml': `<w:footnotes><w:footnote w:id="2">${paragraph(run('Net.'))}</w:footnote></w:footnotes>`,
    });
    expect((await shown(read(file))).split('\n\n')).toEqual([
      '## Terms',
      'See [prices](https://a.example/p) (footnote 2)',
      '1. Order\n2. Pay',
      '| A | | C |\n|---|---|---|\n| 1 | 2 | C |',
      '## Notes',
      '- footnote 2: Net.',
    ]);
  });

  it('leaves out deleted and hidden text, and masks across runs', async () => {
    const unseen = `<w:del>${run('old')}</w:del><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>`;
    const file = docx(paragraph(`${run(PASSWORD.slice(0, 5))}${unseen}<w:ins>${run(PASSWORD.slice(5))}</w:ins>`));
    expect(await shown(read(file))).toBe('[redacted]');
  });
});

describe('PDF', () => {
  it('gives masked lines and form values by page, and says when a page has no text', async () => {
    const field = (name: string, flags: number) =>
      `<</Subtype/Widget/FT/Tx/T(${name})/V(4711)/Ff ${flags}/Rect[0 0 50 20]>>`;
    const file = pdf(
      [['Invoice 7', PASSWORD.slice(0, 8), PASSWORD.slice(8)], []],
      field('Order', 0) + field('Key', 8192),
    );
    expect(await shown(read(file))).toBe(
      '## Page 1\n\nInvoice 7\n[redacted]\n\n- Order: 4711\n\n## Page 2\n\n(No text on this page. It may be a scanned image.)',
    );
  });
});

describe('other files', () => {
  const png = (size: number) => Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1')], size);

  it('gives an image under its true type', async () => {
    expect(await read(png(99), 'image/jpeg')).toEqual({ kind: 'image', mimeType: 'image/png', bytes: png(99) });
  });

  it.each(
    [
      [png(21 * 2 ** 20), 'image/png', 'response_too_large', /20 MB/],
      ['\0\0\0 ftyp', 'video/mp4', 'unsupported_content', /video\/mp4/],
      [zip({ 'a.txt': 'a' }), undefined, 'unsupported_content', /application\/zip \(\.dat\)/],
      ['%PDF-1.4 nonsense', undefined, 'unreadable_content', /PDF is damaged/],
      [xlsx({ S: '<row/>' }).subarray(0, 70), undefined, 'unreadable_content', /damaged/],
    ].map(([body, ...rest]) => [...rest, body]),
  )('refuses %s with %s', async (type, code, message, body) => {
    await expect(read(body, type, 'file.dat')).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it('refuses a zip bomb that lies about its size', async () => {
    const bomb = Buffer.from(zipSync({ 'word/document.xml': new Uint8Array(40 * 2 ** 20) }, { level: 1 }));
    bomb.writeUInt32LE(100, 22);
    await expect(read(bomb)).rejects.toMatchObject({ code: 'compression_bomb' });
  });

  it('answers any damage with a reading or an error of its own', () => {
    const files = [xlsx({ S: `<row>${inline('a')}</row>` }), docx(paragraph(run('a'))), Buffer.from(pdf([['a']]))];
    return fc.assert(
      fc.asyncProperty(fc.constantFrom(...files), fc.nat(), fc.nat(255), async (file, at, byte) => {
        const outcome = await read(file.with(at % file.length, byte)).catch((error) => error);
        expect(outcome instanceof KeyporterError || outcome.kind === 'text').toBe(true);
      }),
    );
  });
});
