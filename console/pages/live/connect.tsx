import { type ReactNode, useState } from 'react';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import type { ConnectProps } from '../../shell/slots.ts';
import { SessionReport } from '../sites/session-report.tsx';
import { LiveSignIn } from './sign-in.tsx';

export default function ConnectLive({ site, onDone }: ConnectProps): ReactNode {
  const [report, setReport] = useState<ImportReport>();
  if (report) return <SessionReport report={report} onDone={onDone} />;
  return <LiveSignIn siteId={site.id} onSaved={setReport} />;
}
