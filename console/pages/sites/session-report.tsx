import type { ReactNode } from 'react';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import { Facts } from '../../ui/card.tsx';
import { Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { counted } from '../../ui/words.ts';

/** What became of a session that a person brought. */
export function SessionReport({
  report,
  onDone,
  children,
}: {
  report: ImportReport;
  onDone(): void;
  children?: ReactNode;
}): ReactNode {
  return (
    <Form submit="Done" onSubmit={onDone}>
      <SessionVerdict name={report.site.name} verified={report.verified} />
      {report.partial && (
        <Notice tone="warning" title="Part of its database is left out">
          It was too large to store whole. What the site kept only in the browser may be missing.
        </Notice>
      )}
      <Facts
        facts={{
          Kept: describe(report.kept),
          'Dropped, as outside the site': describe(report.dropped),
          Format: report.format,
        }}
      />
      {children}
    </Form>
  );
}

export function SessionVerdict({ name, verified }: { name: string; verified: boolean }): ReactNode {
  return verified ? (
    <Notice tone="success" title={`${name} is signed in`}>
      The session was tried from the gateway, and the site accepted it.
    </Notice>
  ) : (
    <Notice tone="warning" title="Saved, but not verified">
      No known page looks different when signed in. Try a private page as an agent to be sure.
    </Notice>
  );
}

function describe({ cookies, origins }: ImportReport['kept']): string {
  return counted(cookies, 'cookie') + (origins > 0 ? `, storage of ${counted(origins, 'origin')}` : '');
}
