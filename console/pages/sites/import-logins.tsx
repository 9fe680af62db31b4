import { type ReactNode, useState } from 'react';
import type { LoginsReport } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Notice, Sentence } from '../../ui/notice.tsx';
import { Picker } from '../../ui/picker.tsx';
import { counted } from '../../ui/words.ts';

type Logins = LoginsReport['logins'];

interface Listing {
  file: Uint8Array;
  logins: Logins;
}

/** The picked lines travel in the URL, which must stay short. */
const LINES_PER_CALL = 500;

/** Adds sites from a password manager's export: choose the file, pick logins, see what became of them. */
export function ImportLogins({ onClose }: { onClose(): void }): ReactNode {
  const list = useTask(listLogins);
  const [outcomes, setOutcomes] = useState<Logins>();
  return (
    <Dialog
      title="Import logins"
      description="Only the logins that you pick are stored, each as a private site."
      onClose={onClose}
    >
      {!list.data && (
        <Form submit="List its logins" change={list} onCancel={onClose} onSubmit={list.mutate}>
          <TextField
            label="CSV export"
            name="file"
            type="file"
            accept=".csv,text/csv"
            required
            hint="From your password manager or your browser."
          />
        </Form>
      )}
      {list.data && !outcomes && <PickLogins listing={list.data} onAdded={setOutcomes} onCancel={onClose} />}
      {outcomes && <Outcomes logins={outcomes} onDone={onClose} />}
    </Dialog>
  );
}

async function listLogins(values: FormValues): Promise<Listing> {
  const file = new Uint8Array(await (values.file('file') as File).arrayBuffer());
  return { file, ...(await call('POST /api/v1/login-imports', { body: file })) };
}

async function addLogins(file: Uint8Array, lines: string[]): Promise<Logins> {
  if (lines.length === 0) throw new Error('Pick at least one login.');
  const outcomes: Logins = [];
  for (let start = 0; start < lines.length; start += LINES_PER_CALL) {
    const query = { lines: lines.slice(start, start + LINES_PER_CALL).join(',') };
    const { logins } = await call('POST /api/v1/login-imports', { query, body: file });
    outcomes.push(...logins.filter(({ outcome }) => outcome === 'added' || outcome === 'failed'));
  }
  return outcomes;
}

function PickLogins({
  listing: { file, logins },
  onAdded,
  onCancel,
}: {
  listing: Listing;
  onAdded(outcomes: Logins): void;
  onCancel(): void;
}): ReactNode {
  const add = useTask((lines: string[]) => addLogins(file, lines), { onSuccess: onAdded });
  const options = logins
    .filter(({ outcome }) => outcome === 'listed')
    .map(({ line, name, url, username }) => ({
      id: String(line),
      name: name || url,
      hint: [username, url].filter(Boolean).join(' · '),
    }));
  return (
    <Form
      submit="Add the picked logins"
      change={add}
      onCancel={onCancel}
      onSubmit={(values) => add.mutate(values.all('lines'))}
    >
      <Picker label="Logins" name="lines" options={options} />
      {logins.length > options.length && (
        <p className="hint">Left out, as already stored: {counted(logins.length - options.length, 'login')}.</p>
      )}
    </Form>
  );
}

function Outcomes({ logins, onDone }: { logins: Logins; onDone(): void }): ReactNode {
  const failed = logins.filter(({ outcome }) => outcome === 'failed');
  const added = logins.length - failed.length;
  return (
    <Form submit="Done" onSubmit={onDone}>
      <Notice tone={added > 0 ? 'success' : 'neutral'} title={`Added ${counted(added, 'site')}`}>
        No agent has a grant for them yet. The export holds your passwords in the clear, so delete it now.
      </Notice>
      {failed.map(({ line, name, url, detail = '' }) => (
        <Notice key={line} tone="warning" title={`${name || url} was not added`}>
          <Sentence text={detail} />
        </Notice>
      ))}
    </Form>
  );
}
