import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAYS, fromCron, toCron } from '../../../console/pages/schedules/weekly.ts';
import { ensureFires, timesAfter } from '../../../src/features/schedules/times.ts';

test.each([
  [
    'a skipped time fires as the gap ends',
    '30 2 * * *',
    'America/New_York',
    '2027-03-13T12:00Z',
    '03-14T07:00 03-15T06:30',
  ],
  ['a repeated time fires once', '30 1 * * *', 'America/New_York', '2027-11-06T12:00Z', '11-07T05:30 11-08T06:30'],
  ['also after a restart in the repeat', '30 2 * * *', 'Europe/Berlin', '2027-10-31T01:10Z', '11-01T01:30 11-02T01:30'],
  [
    'an interval keeps its pace in spring',
    '0 * * * *',
    'Europe/Berlin',
    '2027-03-27T23:30Z',
    '03-28T00:00 03-28T01:00',
  ],
  ['and in autumn', '0 * * * *', 'Europe/Berlin', '2027-10-30T23:30Z', '10-31T00:00 10-31T01:00'],
  ['a change of half an hour', '0 9 * * *', 'Australia/Lord_Howe', '2027-10-01T12:00Z', '10-01T22:30 10-02T22:00'],
])('%s', (_name, cron, timeZone, from, expected) => {
  expect(
    timesAfter({ cron, timeZone }, new Date(from), 2)
      .map((time) => time.slice(5, 16))
      .join(' '),
  ).toBe(expected);
});

test.each([
  ['* * * * * *', 'UTC'],
  ['61 * * * *', 'UTC'],
  ['0 0 30 2 *', 'UTC'],
  ['2090-05-01T10:00:00', 'UTC'],
  ['@reboot', 'UTC'],
  ['0 8 * * *', 'Mars/Olympus'],
])('%s in %s is refused', (cron, timeZone) => {
  expect(() => ensureFires({ cron, timeZone })).toThrow(expect.objectContaining({ code: 'invalid_schedule' }));
});

test('any expression is either refused as invalid or gives later and later times', () => {
  const field = fc.oneof(
    { arbitrary: fc.constantFrom('*', '1', '*/5', '2-6', '1,3'), weight: 12 },
    fc.constantFrom('L', '?', '*/0', '9-1', '31W', '5#2', '-', ''),
  );
  const property = fc.property(fc.array(field, { minLength: 5, maxLength: 5 }), (fields) => {
    const timing = { cron: fields.join(' '), timeZone: 'America/Santiago' };
    try {
      ensureFires(timing);
    } catch (error) {
      return void expect(error).toMatchObject({ code: 'invalid_schedule' });
    }
    const times = [new Date().toISOString(), ...timesAfter(timing, new Date(), 3)];
    expect(times).toEqual([...new Set(times)].sort());
  });
  fc.assert(property, { numRuns: 60 });
});

test('the picker reads an expression only as the gateway does, and reads its own back', () => {
  const day = fc.constantFrom(...DAYS, ...'012345678', 'sat', '*/2', 'MON#1', '');
  const days = fc.array(fc.array(day, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 });
  const week = (cron: string) => timesAfter({ cron, timeZone: 'UTC' }, new Date(0), 7);
  const agrees = fc.property(fc.nat(59), fc.nat(23), days, (minute, hour, ranges) => {
    const cron = `${minute} ${hour} * * ${ranges.map((range) => range.join('-')).join()}`;
    const picked = fromCron(cron);
    fc.pre(picked !== undefined);
    expect(week(toCron(picked)), cron).toEqual(week(cron));
    expect(fromCron(toCron(picked))).toEqual(picked);
  });
  fc.assert(agrees, { numRuns: 50 });
});
