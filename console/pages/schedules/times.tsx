import { type ReactNode, useState } from 'react';
import type { Schedule } from '../../../src/contract/api/schedules.ts';
import { ownTimeZone } from '../../../src/contract/time-zone.ts';
import { useRead } from '../../api/hooks.ts';
import { troubleOf } from '../../ui/advice.ts';
import { Checkbox, SelectField, TextField } from '../../ui/field.tsx';
import { Notice, Refusal } from '../../ui/notice.tsx';
import { inZone } from './status.tsx';
import { atTime, DAYS, fromCron, toCron, type Weekly } from './weekly.ts';

type Timing = Pick<Schedule, 'cron' | 'timeZone'>;

const FIRST_CRON = '0 8 * * *';
const NOTHING_PICKED: Weekly = { time: '', days: [] };

/** The fields for when a schedule fires, with what they come to. The picker and the cron expression follow each other. */
export function TimeFields({ before }: { before: Timing | undefined }): ReactNode {
  const [cron, setCron] = useState(before?.cron ?? FIRST_CRON);
  const [weekly, setWeekly] = useState(fromCron(cron) ?? NOTHING_PICKED);
  const [timeZone, setTimeZone] = useState(before?.timeZone ?? ownTimeZone());
  const zones = ['UTC', timeZone, ...Intl.supportedValuesOf('timeZone')].sort();
  function pick(change: Partial<Weekly>): void {
    const picked = { ...weekly, ...change };
    const saysMore = !fromCron(cron) && picked.days.length === 0;
    setWeekly(picked);
    setCron(saysMore ? atTime(cron, picked.time) : toCron(picked));
  }
  function type(text: string): void {
    setCron(text);
    setWeekly(fromCron(text) ?? NOTHING_PICKED);
  }
  return (
    <>
      <fieldset className="stack tight">
        <legend>Days</legend>
        <div className="row">
          {DAYS.map((day) => (
            <Checkbox
              key={day}
              label={day[0] + day.slice(1).toLowerCase()}
              checked={weekly.days.includes(day)}
              onChange={({ target }) =>
                pick({ days: target.checked ? [...weekly.days, day] : weekly.days.filter((other) => other !== day) })
              }
            />
          ))}
        </div>
      </fieldset>
      <div className="columns">
        <TextField label="At" type="time" value={weekly.time} onChange={({ target }) => pick({ time: target.value })} />
        <SelectField
          label="Time zone"
          name="timeZone"
          options={Object.fromEntries(zones.map((zone) => [zone, zone]))}
          value={timeZone}
          onChange={({ target }) => setTimeZone(target.value)}
        />
      </div>
      <TextField
        label="Times, as cron"
        name="cron"
        required
        className="mono"
        hint="Pick days and a time above, or write minute, hour, day, month and weekday."
        value={cron}
        onChange={({ target }) => type(target.value)}
      />
      {cron.trim() && <NextTimes cron={cron} timeZone={timeZone} />}
    </>
  );
}

export function NextTimes({ cron, timeZone }: Timing): ReactNode {
  const { data, error } = useRead(
    'GET /api/v1/schedule-times',
    { query: { cron, timeZone } },
    { keep: true, every: 30_000 },
  );
  if (error)
    return (
      <Notice tone="warning">
        <Refusal {...troubleOf(error)} />
      </Notice>
    );
  return (
    data && (
      <Notice tone="neutral" title={data.when}>
        {data.next.slice(0, 3).map((time) => (
          <p key={time}>{inZone(time, timeZone)}</p>
        ))}
      </Notice>
    )
  );
}
