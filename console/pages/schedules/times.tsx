import { type ReactNode, useState } from 'react';
import type { Schedule } from '../../../src/contract/api/schedules.ts';
import { useRead } from '../../api/hooks.ts';
import { SelectField, TextField } from '../../ui/field.tsx';
import { Notice } from '../../ui/notice.tsx';
import { inZone } from './status.tsx';

type Timing = Pick<Schedule, 'cron' | 'timeZone'>;

/** The fields for when a schedule fires, with what they come to. */
export function TimeFields({ before }: { before: Timing | undefined }): ReactNode {
  const [cron, setCron] = useState(before?.cron ?? '0 8 * * *');
  const [timeZone, setTimeZone] = useState(before?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const zones = ['UTC', timeZone, ...Intl.supportedValuesOf('timeZone')].sort();
  return (
    <>
      <div className="columns">
        <TextField
          label="Times, as cron"
          name="cron"
          required
          className="mono"
          hint="Minute, hour, day, month, weekday"
          value={cron}
          onChange={({ target }) => setCron(target.value)}
        />
        <SelectField
          label="Time zone"
          name="timeZone"
          options={Object.fromEntries(zones.map((zone) => [zone, zone]))}
          value={timeZone}
          onChange={({ target }) => setTimeZone(target.value)}
        />
      </div>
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
  if (error) return <Notice tone="warning">{error.message}</Notice>;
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
