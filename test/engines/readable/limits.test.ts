import { expect, test } from 'vitest';
import { MASK } from '../../../src/core/redact/redactor.ts';
import { MAX_HTML_BYTES, WORKER_LIMITS } from '../../../src/engines/readable/limits.ts';
import { readDocument } from '../../../src/engines/readable/read.ts';
import { Workers } from '../../../src/engines/readable/workers.ts';
import { pdf } from './formats/files.ts';
import { read, response } from './page.ts';

// The worker is the built one, so these tests need `npm run build` first.
const table = (rows) => `<table><tr><th>Order<th>Note${'<tr><td>7<td>hunter2-hunter2'.repeat(rows)}</table>`;
const tooComplex = (cause) => ({ code: 'page_too_complex', message: expect.stringContaining(cause) });

test.each([
  ['large', `<p>${'word '.repeat(200_000)}`],
  ['dense', table(12_000)],
  ['deep', `${'<div>'.repeat(20_000)}word`],
])('a %s page leaves the event loop free', async (_, html) => {
  const order = [];
  setImmediate(() => order.push('other work'));
  order.push((await readDocument(response(html))).kind);
  expect(order).toEqual(['other work', 'text']);
});

test('a worker gives every row, masked', async () => {
  const { blocks } = await read(table(30_000), { secret: 'hunter2-hunter2' });
  expect(blocks[0].rows).toEqual(Array(30_000).fill(`| 7 | ${MASK} |`));
});

test('text below the deepest nesting is kept', async () => {
  expect((await read(`${'<div><b>'.repeat(5000)}bottom`)).text).toContain('bottom');
});

test('other formats are read, and their errors keep their code through a worker', async () => {
  expect((await read('a,b\n1,2', { contentType: 'text/csv' })).text).toContain('| 1 | 2 |');
  await expect(read('%PDF-1.7 cut short')).rejects.toMatchObject({ code: 'unreadable_content' });
});

test('a page over the size limit is refused', async () => {
  await expect(read(Buffer.alloc(MAX_HTML_BYTES + 1, 'a'))).rejects.toMatchObject(tooComplex('32 MB'));
});

test('spans cannot blow a page up', async () => {
  const html = `<table><tr><th>a<tr>${'<td colspan=1000 rowspan=999>x'.repeat(20)}${'<tr><td>y'.repeat(999)}`;
  await expect(read(html)).rejects.toMatchObject(tooComplex('spans'));
});

test('a worker that is late is ended', async () => {
  const workers = new Workers({ ...WORKER_LIMITS, deadlineMs: 1 });
  await expect(workers.read(response(table(30_000)))).rejects.toMatchObject(tooComplex('took over'));
});

test('a worker that runs out of memory is ended, and the next document is read', async () => {
  const workers = new Workers({ ...WORKER_LIMITS, threads: 1, memoryMb: 32 });
  const [large, small] = [workers.read(response(table(300_000))), workers.read(response('<p>a'))];
  await expect(large).rejects.toMatchObject(tooComplex('memory'));
  expect(await small).toMatchObject({ blocks: [{ text: 'a' }] });
});

test('callers can give up, running or waiting, and the queue has an end', async () => {
  const workers = new Workers({ ...WORKER_LIMITS, threads: 1, waiting: 1 });
  const controller = new AbortController();
  const calls = [1, 2, 3].map(() => workers.read(response(table(30_000), { signal: controller.signal })));
  controller.abort('gone');
  const reasons = (await Promise.allSettled(calls)).map(({ reason }) => reason.code ?? reason);
  expect(reasons).toEqual(['gone', 'gone', 'too_many_requests']);
  expect((await workers.read(response('<p>a'))).kind).toBe('text');
});

test('a PDF whose pages are broken does not end its worker under the next document', async () => {
  const body = pdf([['One'], ['Two']]).replaceAll('/Parent', ')/Parent');
  const workers = new Workers({ ...WORKER_LIMITS, threads: 1 });
  const documents = [response(body, { contentType: 'application/pdf' }), response('<p>a')];
  const [, next] = await Promise.all(documents.map((document) => workers.read(document)));
  expect(next).toMatchObject({ blocks: [{ text: 'a' }] });
});
