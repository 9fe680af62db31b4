import { FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import type { ConnectProps, ConnectWay } from '../../shell/slots.ts';
import { TextArea, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { SessionReport } from './session-report.tsx';

export default {
  order: 50,
  label: 'Import a file',
  description: 'Bring cookies exported from your browser: cookies.txt, JSON, HAR or a copied cURL command.',
  icon: FileUp,
  component: ImportSession,
} satisfies ConnectWay;

function ImportSession({ site, onDone }: ConnectProps): ReactNode {
  const upload = useTask(async (values: FormValues): Promise<ImportReport> => {
    const source = values.file('file') ?? new Blob([values.exact('text')]);
    const query = { url: values.address('url') || undefined };
    return call('PUT /api/v1/sites/{id}/session', {
      id: site.id,
      query,
      body: new Uint8Array(await source.arrayBuffer()),
    });
  });
  if (upload.data) {
    return (
      <SessionReport report={upload.data} onDone={onDone}>
        <p className="muted">An export is as good as the password, so delete your copy now.</p>
      </SessionReport>
    );
  }
  return (
    <Form submit="Import and try it" change={upload} onSubmit={upload.mutate}>
      <Tabs
        label="Source"
        tabs={{
          File: (
            <TextField
              label="Exported file"
              name="file"
              type="file"
              required
              hint={`Only what belongs to ${site.domains.join(', ')} is kept.`}
            />
          ),
          Paste: (
            <TextArea
              label="Exported text"
              name="text"
              rows={5}
              className="mono"
              required
              hint="In the developer tools' Network tab, right-click the page's request and choose Copy as cURL."
            />
          ),
        }}
      />
      <TextField
        label="Page to try it on"
        name="url"
        inputMode="url"
        optional
        hint="One that you see only when signed in."
      />
    </Form>
  );
}
