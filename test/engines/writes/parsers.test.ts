import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldsOf } from '../../../src/engines/writes/fields.ts';
import { parseGraphql } from '../../../src/engines/writes/graphql.ts';
import { touched, wire } from './traffic.ts';

const RUNS = { seed: 16, numRuns: 200 };
const pairs = fc.array(
  fc.record({ name: fc.stringMatching(/^[a-z]\w{0,8}$/), value: fc.string({ unit: 'grapheme' }) }),
  {
    minLength: 1,
  },
);

test('the fields of a query, of JSON, of text and of a file are named', async () => {
  expect(fieldsOf(wire('POST /a?b=1', { order: { lines: [{ amount: 2 }], tags: [] } }))).toEqual([
    { name: 'b', value: '1' },
    { name: 'order.lines[0].amount', value: '2' },
    { name: 'order.tags', value: '[]' },
  ]);
  expect(fieldsOf(wire('POST /a', 'Dear Amy'))).toEqual([{ name: 'body', value: 'Dear Amy' }]);
  const form = new FormData();
  form.set('scan', new File([new Uint8Array([0, 255])], 'a "b".pdf'));
  expect(fieldsOf(await posted(form))).toEqual([{ name: 'scan', value: '(the file a "b".pdf)' }]);
});

async function posted(body: FormData | URLSearchParams) {
  const encoded = new Response(body);
  const headers = Object.fromEntries(encoded.headers);
  return wire('POST /a', new Uint8Array(await encoded.arrayBuffer()), headers);
}

test('a form is read back as the platform wrote it, in both encodings', async () => {
  const holds = fc.asyncProperty(pairs, fc.boolean(), async (fields, isMultipart) => {
    const form = isMultipart ? new FormData() : new URLSearchParams();
    for (const { name, value } of fields) form.append(name, value);
    expect(fieldsOf(await posted(form))).toEqual(fields);
  });
  await fc.assert(holds, RUNS);
});

test('no string or comment changes the types of the operations in a GraphQL document', () => {
  const text = fc
    .array(fc.constantFrom('mutation', 'query', '{', '}', '(', ')', '"', '\\', '#', ' '))
    .map((all) => all.join(''));
  const operations = fc.array(fc.tuple(fc.constantFrom('query', 'mutation', 'subscription'), text), { minLength: 1 });
  const holds = fc.property(operations, (all) => {
    const source = all.map(
      ([type, noise]) => `#${noise}\n${type} A($a: B = {c: ${JSON.stringify(noise)}}) { mutation { a } }`,
    );
    expect(parseGraphql(source.join('\n'))?.map(({ type }) => type)).toEqual(all.map(([type]) => type));
  });
  fc.assert(holds, RUNS);
});

test('any request has an effect, and no body makes a PUT a read', () => {
  const body = fc.oneof(
    fc.uint8Array(),
    fc.string(),
    fc.jsonValue(),
    fc.json().map((json) => `42${json}`),
  );
  const holds = fc.property(fc.webPath(), fc.webQueryParameters(), body, (path, query, sent) => {
    const effect = (method: string) => touched().effectOf(wire(`${method} /a${path}?${query}&EIO=4`, sent));
    for (const method of ['GET', 'POST', 'SEND']) expect(effect(method).kind).toContain(`${method} /a`);
    expect(effect('PUT').is).not.toBe('read');
  });
  fc.assert(holds, RUNS);
});

test('JSON of any depth and width is read', () => {
  for (const body of [`${'['.repeat(3000)}${']'.repeat(3000)}`, JSON.stringify(Array(20_000).fill(1))])
    expect(touched().effectOf(wire('POST /a', body)).is).toBe('write');
});
