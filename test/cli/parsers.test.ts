import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkNode } from '../../src/cli/commands/doctor.ts';
import { splitSecrets } from '../../src/cli/commands/site-login-input.ts';
import { jsonTextsOf, parseMessages, protocolHeaders } from '../../src/cli/mcp/messages.ts';
import { oneLine, toJson } from '../../src/cli/output.ts';
import { expiry, list, since, wholeNumber } from '../../src/cli/values.ts';
import { linesOf } from '../../src/client/events.ts';

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'\x1b\x9b\x07\r\n\u2028 '), fc.string({ unit: 'binary' })),
});
const line = anyText.map((text) => text.replace(/[\r\n]/g, ''));
const lineEnd = fc.constantFrom('\n', '\r\n');

function inChunks(text: string, size: number) {
  const bytes = Buffer.from(text);
  const count = Math.ceil(bytes.length / size);
  return Readable.from(Array.from({ length: count }, (_, i) => bytes.subarray(i * size, (i + 1) * size)));
}

const wanted = (totp: boolean) => ({ password: true, totp, fields: [] });

describe('a piped password', () => {
  test('loses one line end and nothing else', () => {
    fc.assert(
      fc.property(line.filter(Boolean), lineEnd, (password, end) => {
        expect(splitSecrets(password, wanted(false))).toEqual({ password });
        expect(splitSecrets(password + end, wanted(false))).toEqual({ password });
        expect(splitSecrets(password + end + end, wanted(false))).toEqual({ password: password + end });
        expect(splitSecrets(`${password}${end}SEED${end}`, wanted(true))).toEqual({ password, totpSecret: 'SEED' });
      }),
    );
  });

  test('must be there, as must a promised seed', () => {
    expect(() => splitSecrets('\n', wanted(false))).toThrow('no password');
    expect(() => splitSecrets('hunter2\n', wanted(true))).toThrow('no TOTP seed');
  });
});

describe('option values', () => {
  test('a duration counts from now', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 99_999 }), (hours) => {
        const before = Date.now();
        const [later, earlier] = [Date.parse(expiry(`${hours}h`)), Date.parse(since(`${hours}h`))];
        for (const now of [later - hours * 3_600_000, earlier + hours * 3_600_000]) {
          expect(now >= before && now <= Date.now()).toBe(true);
        }
      }),
    );
  });

  test('a date is local, and an expiry lasts through its day', () => {
    expect(expiry('2999-03-01')).toBe(new Date(2999, 2, 1, 23, 59, 59).toISOString());
    expect(since('2020-03-01')).toBe(new Date(2020, 2, 1).toISOString());
    expect(expiry('2999-03-01 10:00+02:00')).toBe('2999-03-01T08:00:00.000Z');
  });

  test.each(['7', '', '-1d', '1.5h', '1M', 'tomorrow', '2999-02-30', '2999-13-01', '01/02/2999', '2001-01-01', '0d'])(
    '"%s" is no expiry',
    (text) => expect(() => expiry(text)).toThrow(/Give a duration|has passed/),
  );

  test('lists and numbers', () => {
    expect(list(' a, b,,', ['z'])).toEqual(['z', 'a', 'b']);
    expect(list('')).toEqual([]);
    for (const text of ['0', '-1', '1e3', '12x', '']) expect(() => wholeNumber(text)).toThrow('whole number');
  });

  test('supported versions of Node', () => {
    for (const version of ['20.19.0', '22.12.0', '24.0.0']) expect(checkNode(version)).toBe(version);
    for (const version of ['18.20.0', '20.18.3', '21.7.0', '22.11.0']) expect(() => checkNode(version)).toThrow();
  });
});

test('JSON and table cells carry no control character', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      expect(JSON.parse(toJson(text))).toBe(text);
      expect(toJson(text) + oneLine(text)).not.toMatch(/\p{Cc}/u);
    }),
  );
});

describe('MCP framing', () => {
  const chunkSize = fc.integer({ min: 1, max: 40 });

  test('lines are the same however the bytes arrive', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(line), lineEnd, chunkSize, async (rest, end, size) => {
        const lines = ['first', ...rest];
        expect(await Readable.from(linesOf(inChunks(lines.join(end) + end, size))).toArray()).toEqual(lines);
      }),
    );
  });

  test('events and bodies give their JSON, each on one line', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.record({ text: anyText })), lineEnd, chunkSize, async (values, end, size) => {
        const event = (value) =>
          `: ping\nevent: message\n${JSON.stringify(value, null, 1).replace(/(^|\n)/g, '$1data: ')}\n\n`;
        const read = (type, text) =>
          Readable.from(jsonTextsOf(type, inChunks(text.replaceAll('\n', end), size))).toArray();
        const events = await read('text/event-stream', `id: 0\ndata: \n\n${values.map(event).join('')}`);
        const body = await read('application/json', JSON.stringify(values, null, 1));
        expect([...events, ...body].map((text) => JSON.parse(text))).toEqual(
          [...values, values].map((v) => JSON.parse(JSON.stringify(v))),
        );
        expect([...events, ...body].join('')).not.toMatch(/[\r\n]/);
      }),
    );
  });

  test('any message gives headers that HTTP can carry', () => {
    const modern = fc.record({ method: anyText, name: anyText, version: anyText }).map(({ method, name, version }) => {
      return JSON.stringify({
        method,
        params: { name, _meta: { 'io.modelcontextprotocol/protocolVersion': version } },
      });
    });
    fc.assert(
      fc.property(fc.oneof(modern, fc.json(), anyText), (text) => {
        const values = parseMessages(text).flatMap((message) => Object.values(protocolHeaders(message, '2025-11-25')));
        expect(values.join('')).toMatch(/^[!-~]*$/);
      }),
    );
  });
});
