import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tableBlock, textBlock } from '../../../src/engines/readable/blocks.ts';
import { cellsOf, plainText } from '../../../src/engines/readable/cells.ts';
import type { Table } from '../../../src/engines/readable/document.ts';
import { escapeInline } from '../../../src/engines/readable/escape.ts';
import { withColumnLinks } from '../../../src/engines/readable/series/column-links.ts';
import { differences } from '../../../src/engines/readable/series/differences.ts';
import { joinTables } from '../../../src/engines/readable/series/join-tables.ts';
import { readAmount } from '../../../src/engines/readable/sql/amounts.ts';
import { typeColumn } from '../../../src/engines/readable/sql/columns.ts';
import { readDate } from '../../../src/engines/readable/sql/dates.ts';
import { listsIn } from '../../../src/engines/readable/sql/json-lists.ts';

const LOCALES = ['en-US', 'en-GB', 'en-IN', 'de-DE', 'de-CH', 'fr-FR', 'es-ES', 'pt-BR', 'nl-NL', 'sv-SE', 'pl-PL'];
const words = fc.string({ unit: fc.constantFrom(...'ab1 |*_`[]()<>\\&!#~-'), maxLength: 12 });
const line = words.map((text) => text.trim().replace(/ +/g, ' '));

test('amounts of money read back as they were, in any locale', () => {
  const cents = fc.array(fc.integer({ min: -1e11, max: 1e11 }), { minLength: 1, maxLength: 5 });
  const style = fc.record({
    locale: fc.constantFrom(...LOCALES),
    currency: fc.constantFrom('USD', 'EUR', 'CHF', 'INR'),
  });
  fc.assert(
    fc.property(cents, style, (all, { locale, currency }) => {
      const { format } = new Intl.NumberFormat(locale, { style: 'currency', currency });
      const values = all.map((each) => each / 100);
      expect(typeColumn('a', values.map(format)).values).toEqual(values);
    }),
  );
});

test('a column of plain numbers is read rightly or doubted, and never misread', () => {
  const numbers = fc.array(fc.integer({ min: 0, max: 5e6 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(numbers, fc.constantFrom(1, 1000), fc.constantFrom(...LOCALES), (all, scale, locale) => {
      const values = all.map((each) => each / scale);
      const column = typeColumn('a', values.map(new Intl.NumberFormat(locale).format));
      expect(column.doubt ? values : column.values).toEqual(values);
    }),
  );
});

test('dates are read rightly or doubted', () => {
  const days = fc.array(fc.integer({ min: 0, max: 20_000 }), { minLength: 1, maxLength: 4 });
  const month = fc.constantFrom('numeric', 'long' as const);
  fc.assert(
    fc.property(days, fc.constantFrom('en-US', 'en-GB', 'de-DE', 'fr-FR', 'es-ES'), month, (all, locale, month) => {
      const dates = all.map((day) => new Date(day * 86_400_000));
      const { format } = new Intl.DateTimeFormat(locale, { year: 'numeric', month, day: 'numeric', timeZone: 'UTC' });
      const column = typeColumn(
        'a',
        dates.map((date) => format(date)),
      );
      const iso = dates.map((date) => date.toISOString().slice(0, 10));
      expect(column.doubt && month === 'numeric' ? iso : column.values).toEqual(iso);
    }),
  );
});

test('no text makes a reader of cells throw, or give what is no number', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."019.,' -()$%/:Jan") }), (text) => {
      readDate(text);
      expect(Object.values(readAmount(text)?.values ?? {}).every(Number.isFinite)).toBe(true);
    }),
  );
});

test('cells come back out of a table as they went in', () => {
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 4 }), (cells) => {
      const [row = ''] = tableBlock([], [cells.map(escapeInline)]).rows;
      expect(cellsOf(row).map(plainText)).toEqual(cells);
    }),
  );
});

test('every record of a JSON list is found, whole or in lines', () => {
  const record = fc.record({
    id: fc.integer(),
    text: fc.string(),
    inner: fc.record({ on: fc.double({ noNaN: true, min: 0, max: 9 }) }),
  });
  fc.assert(
    fc.property(fc.array(record, { minLength: 2 }), (records) => {
      const flat = records.map(
        ({ id, text, inner }) =>
          new Map<string, unknown>([
            ['id', id],
            ['text', text],
            ['inner\0on', inner.on + 0],
          ]),
      );
      expect(listsIn([JSON.stringify({ data: records })]).get('data')).toEqual(flat);
      expect(listsIn(records.map((each) => JSON.stringify(each))).get('')).toEqual(flat);
    }),
  );
});

test('joined tables keep every row, in order', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 2, maxLength: 5 }), (sizes) => {
      const pages = sizes.map((size, page) => [
        tableBlock(
          ['Id'],
          Array.from({ length: size }, (_, n) => [`${page}.${n}`]),
        ),
      ]);
      expect((joinTables(pages).pages.flat() as Table[]).map(({ rows }) => rows)).toEqual([
        pages.flat().flatMap(({ rows }) => rows),
      ]);
    }),
  );
});

test('the differences name every row and line that came or went, and no other', () => {
  const ids = fc.uniqueArray(fc.integer({ min: 100, max: 120 }), { minLength: 2 });
  const statement = (id: number) => `Ticket ${id} is waiting for an answer from its customer`;
  const shapes = [
    (all: number[]) => [
      tableBlock(
        ['Id', 'Note'],
        all.map((id) => [`${id}`, 'x']),
      ),
    ],
    (all: number[]) => all.map((id) => textBlock(statement(id))),
  ];
  fc.assert(
    fc.property(ids, ids, fc.constantFrom(...shapes), (before, after, page) => {
      const named = JSON.stringify(differences(page(before), page(after))).match(/\b1[012]\d\b/g) ?? [];
      const differing = [...before, ...after].filter((id) => before.includes(id) !== after.includes(id));
      expect(named.map(Number).sort()).toEqual(differing.sort());
    }),
  );
});

test("a column's links can be worked out again from its rule, or else are all kept", () => {
  const key = fc.stringMatching(/^[1-9a]{1,2}$/);
  const row = fc.record({
    key,
    to: fc.constantFrom('/1/@/', '/1/@/', '/1/@/', '/1/@/', '/o?id=@', '/@/@', '/x@'),
    line,
  });
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 5 }), (rows) => {
      const targets = rows.map(({ key, to }) => to.replaceAll('@', key));
      const cells = rows.map(({ key, line }, at) => [`[#${key}](${targets[at]})`, escapeInline(line)]);
      const table = tableBlock(['[Order](/?o=1)', 'Note'], cells);
      const blocks = withColumnLinks(table, '');
      const shown = blocks.at(-1) as Table;
      expect(shown.header).toContain('| Order | Note |');
      expect(shown.rows.map(plainText)).toEqual(table.rows.map(plainText));
      const [, first, address] = /as #(\w+) is to ([^"]+)/.exec(JSON.stringify(blocks[0])) ?? [];
      if (!address) return void expect(shown.rows).toEqual(table.rows);
      const parts = address.split(/([/=])/);
      expect(rows.map(({ key }) => parts.map((part) => (part === first ? key : part)).join(''))).toEqual(targets);
    }),
    { numRuns: 500 },
  );
});

test("each page's rows of a joined table may have a rule of their own", () => {
  const rows = [8, 7, 6, 5, 4, 3, 2, 1].map((id) => [`[${id}](/o/${id}/${id > 4 ? '' : '?from=p2'})`]);
  expect(withColumnLinks(tableBlock(['ID'], rows), '')[0]).toMatchObject({
    text: 'Each ID is a link, as 8 is to /o/8/ , and from 4 down as 4 is to /o/4/?from=p2',
  });
});
