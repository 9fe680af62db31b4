import { type ReactNode, useState } from 'react';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import type { ConnectProps } from '../../shell/slots.ts';
import { SessionReport } from '../sites/session-report.tsx';
import { LiveView } from './live-view.tsx';

export default function ConnectLive({ site, onDone }: ConnectProps): ReactNode {
  const [report, setReport] = useState<ImportReport>();
  if (report) return <SessionReport report={report} onDone={onDone} />;
  return <LiveView siteId={site.id} onSaved={setReport} />;
}
