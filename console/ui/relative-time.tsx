import { type ReactNode, useEffect, useState } from 'react';

const UNITS = [
  ['year', 31_536_000_000],
  ['month', 2_592_000_000],
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

const relative = new Intl.RelativeTimeFormat('en');
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** "5 minutes ago" or "in 2 days", kept current, with the exact time as its tooltip. */
export function RelativeTime({
  time,
  never = 'Never',
}: {
  time: string | null | undefined;
  never?: string;
}): ReactNode {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  if (!time) return <span className="muted">{never}</span>;
  return (
    <time dateTime={time} title={exact.format(new Date(time))}>
      {inWords(Date.parse(time) - Date.now())}
    </time>
  );
}

function inWords(distance: number): string {
  const unit = UNITS.find(([, length]) => Math.abs(distance) >= length);
  if (unit) return relative.format(Math.round(distance / unit[1]), unit[0]);
  return distance > 5000 ? 'in under a minute' : 'just now';
}
