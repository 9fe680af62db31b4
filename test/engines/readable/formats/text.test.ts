import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PASSWORD, read, shown, xml } from './files.ts';

const unfenced = (text: string) => text.split('\n').slice(1, -1).join('\n');

describe('JSON', () => {
  const json = (body: string, options = {}) => shown(read(body, 'application/json'), options).then(unfenced);

  it('keeps digits, key order and repeated keys', async () => {
    const body = '{"b":12345678901234567890,"2":1.10,"b":1e400}';
    expect(await json(body)).toBe(body);
  });

  it('stays the same JSON', () =>
    fc.assert(
      fc.asyncProperty(fc.jsonValue(), fc.nat(2), async (value, indent) => {
        const body = JSON.stringify(value, null, indent);
        expect(JSON.parse(await json(body))).toEqual(JSON.parse(body));
      }),
    ));

  it('finds whole records, in arrays and in JSON Lines', async () => {
    const records = Array.from({ length: 2000 }, (_, id) => ({
      id,
      buyer: { name: `Zoë ${id}x`, note: 'n'.repeat(150) },
    }));
    const wanted = JSON.stringify(records[1234]);
    expect(
      await json(JSON.stringify({ data: records }, null, 2).replaceAll('ë', '\\u00eb'), { find: 'Zoë 1234x' }),
    ).toBe(`  ${wanted},`);
    expect(await json(records.map((record) => JSON.stringify(record)).join('\r\n'), { find: '1234x' })).toBe(wanted);
  });

  it('masks values, keys and short passwords by field', async () => {
    expect(await json(JSON.stringify({ user: 'admin', pin: ['admin'], [PASSWORD]: PASSWORD }))).toBe(
      '{"user":"admin","pin":["[redacted]"],"[redacted]":"[redacted]"}',
    );
  });

  it('shows broken JSON as text', async () => expect(await json('{"a": [1,')).toBe('{"a": [1,'));
});

describe('CSV', () => {
  const TABLE = '| Name | Total |\n|---|---|\n| Zoë | 1,50 |\n| a\\|b<br>c | |';

  it.each([
    'Name,Total\nZoë,"1,50"\n"a|b\nc",\n',
    '\ufeffName;Total\r\nZoë;1,50\r\n;\r\n\r\n"a|b\r\nc";\r\n',
    'sep=;\nName;Total;;\nZoë;1,50;;\n"a|b\nc"',
    'Name\tTotal\rZoë\t1,50\r"a|b\nc"\t\r',
    'Name, Total\nZoë, "1,50"\n"a|b\nc", ',
  ])('reads %j', async (body) => expect(await shown(read(body, undefined, 'Orders.CSV'))).toBe(TABLE));

  it('puts a title above the table', async () => {
    expect(await shown(read('Orders in May;\n\nA;B\n1;2', 'text/csv'))).toBe(
      'Orders in May\n\n| A | B |\n|---|---|\n| 1 | 2 |',
    );
  });

  it('decodes the declared charset', async () => {
    expect(await shown(read(Buffer.from('a,b\n\x80,\xe9', 'latin1'), 'text/csv; charset=iso-8859-1'))).toContain(
      '| € | é |',
    );
  });

  it('masks before escaping, and by column', async () => {
    const body = `user,password\nadmin,admin\nbob,"${PASSWORD.replaceAll('"', '""')}"\neve,${PASSWORD}`;
    expect((await shown(read(body, 'text/csv'))).replaceAll('\\', '')).toContain(
      '| admin | [redacted] |\n| bob | [redacted] |\n| eve | [redacted] |',
    );
  });

  it('keeps every cell', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.stringMatching(/^\d[a-c,;" ]*\d$/)),
        fc.constantFrom(',', ';', '\t'),
        async (cells, by) => {
          const body = [`A${by}B`, ...cells.map((cell) => `1${by}"${cell.replaceAll('"', '""')}"`)].join('\n');
          expect((await shown(read(body, 'text/csv'))).split('\n').slice(2)).toEqual(
            cells.map((cell) => `| 1 | ${cell} |`),
          );
        },
      ),
    ));
});

describe('XML', () => {
  it('finds whole records', async () => {
    const orders = Array.from(
      { length: 50 },
      (_, id) => `<order id="${id}">\n <to>R&amp;D ${id}</to>\n <paid/>\n</order>`,
    );
    expect(
      unfenced(await shown(read(`<?xml version="1.0"?><all>${orders.join('\n')}</all>`), { find: 'R&D 42' })),
    ).toBe(' <order id="42"><to>R&D 42</to><paid/></order>');
  });

  it('masks a secret that is split over elements, and expands no entity', async () => {
    const body = `<!DOCTYPE a [<!ENTITY e "boom">]><a t="${xml(PASSWORD)}">p*ss<b>${xml(PASSWORD.slice(4))}</b><password>admin</password>&e;</a>`;
    expect(unfenced(await shown(read(body, 'text/xml')))).toBe(
      '<a t="[redacted]">[redacted]<b/><password>[redacted]</password>&amp;e;</a>',
    );
  });

  it.each([
    '<rss><channel><title>News</title><item><title>One</title><link>https://shop.example/1</link><dc:creator>Zoë</dc:creator><pubDate>May 1</pubDate><description><![CDATA[<p>It <b>shipped</b></p>]]></description></item></channel></rss>',
    '<feed><title>News</title><entry><title>One</title><link rel="self" href="/x"/><link href="/1"/><author><name>Zoë</name></author><updated>May 1</updated><content type="xhtml"><div>It <b>shipped</b></div></content></entry></feed>',
  ])('reads a feed, case %#', async (body) => {
    expect(await read(body)).toMatchObject({ title: 'News' });
    expect(await shown(read(body))).toBe('## [One](/1)\n\nMay 1 · Zoë\n\nIt **shipped**');
  });

  it('reads any markup without failing', () => {
    const pieces = fc.constantFrom(
      '<feed>',
      '<entry>',
      '<title>',
      '</title>',
      '</entry>',
      '<a b="',
      '"',
      '>',
      '<![CDATA[',
      ']]>',
      '&',
      'x',
      '</',
      '<b/>',
    );
    return fc.assert(
      fc.asyncProperty(fc.string({ unit: pieces }), async (body) => (await read(body, 'text/xml')).kind === 'text'),
    );
  });
});

it('shows text as it is, and masks a secret that was wrapped', async () => {
  expect(unfenced(await shown(read(`[info] *a*\r\n${PASSWORD.slice(0, 7)}\n${PASSWORD.slice(7)} ok\n`)))).toBe(
    '[info] *a*\n[redacted]\n ok',
  );
});

it.each([
  ['application/json', '['.repeat(100_000) + ']'.repeat(100_000)],
  ['text/xml', '<a>'.repeat(100_000)],
])('refuses endless nesting in %s', (type, body) =>
  expect(read(body, type)).rejects.toMatchObject({ code: 'page_too_complex' }),
);
