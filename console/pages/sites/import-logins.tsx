import { type ReactNode, useState } from 'react';
import type { LoginsReport } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Notice, Sentence } from '../../ui/notice.tsx';
import { Picker } from '../../ui/picker.tsx';
import { counted } from '../../ui/words.ts';

type Logins = LoginsReport['logins'];

interface Listing extends LoginsReport {
  file: Uint8Array;
}

/** The picked lines travel in the URL, which must stay short. */
const MOST_LINES = 1500;

/** Adds sites from a password manager's export: choose the file, pick logins, see what became of them. */
export function ImportLogins({ onClose }: { onClose(): void }): ReactNode {
  const list = useTask(listLogins);
  const [outcomes, setOutcomes] = useState<Logins>();
  return (
    <Dialog
      title="Import logins"
      description="Only the logins that you pick are stored: on the site that you have for them, or else on a new private one."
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
      {outcomes && <Outcomes logins={outcomes} onDone={onClose} onBack={() => setOutcomes(undefined)} />}
    </Dialog>
  );
}

async function listLogins(values: FormValues): Promise<Listing> {
  const file = new Uint8Array(await (values.file('file') as File).arrayBuffer());
  return { file, ...(await call('POST /api/v1/login-imports', { body: file })) };
}

async function addLogins(file: Uint8Array, lines: string[]): Promise<Logins> {
  if (lines.length === 0) throw new Error('Pick at least one login.');
  // In one call, so that rows of one account meet.
  if (lines.length > MOST_LINES) throw new Error(`Pick at most ${counted(MOST_LINES, 'login')} at a time.`);
  const { logins } = await call('POST /api/v1/login-imports', { query: { lines: lines.join(',') }, body: file });
  return logins.filter(({ line }) => lines.includes(String(line)));
}

function PickLogins({
  listing: { file, logins, discarded },
  onAdded,
  onCancel,
}: {
  listing: Listing;
  onAdded(outcomes: Logins): void;
  onCancel(): void;
}): ReactNode {
  const add = useTask((lines: string[]) => addLogins(file, lines), { onSuccess: onAdded });
  const options = logins.map(({ line, name, url, username, detail }) => ({
    id: String(line),
    name: name || url,
    hint: [username, url, detail && `Line ${line}. ${detail}`].filter(Boolean).join(' · '),
  }));
  return (
    <Form
      submit="Add the picked logins"
      change={add}
      onCancel={onCancel}
      onSubmit={(values) => add.mutate(values.all('lines'))}
    >
      <Picker label="Logins" name="lines" options={options} />
      {discarded > 0 && <p className="hint">Left out, as in the trash or archived: {counted(discarded, 'login')}.</p>}
    </Form>
  );
}

function Outcomes({ logins, onDone, onBack }: { logins: Logins; onDone(): void; onBack(): void }): ReactNode {
  const count = (outcome: Logins[number]['outcome']): number => logins.filter((row) => row.outcome === outcome).length;
  const [added, updated] = [count('added'), count('updated')];
  const title = `Added ${counted(added, 'site')}${updated > 0 ? `, updated ${updated}` : ''}`;
  return (
    <Form submit="Done" onSubmit={onDone}>
      <Notice tone={added + updated > 0 ? 'success' : 'neutral'} title={title}>
        {added > 0 && 'No agent has a grant for a new site yet, and its login is tried at its first use. '}
        The export holds your passwords in the clear, so delete it now.
      </Notice>
      {logins.map(({ line, name, url, outcome, detail }) => {
        const isFailed = outcome === 'failed';
        const about = `${name || url}${isFailed ? ' was not stored' : ''} (line ${line})`;
        return (
          detail && (
            <Notice key={line} tone={isFailed ? 'warning' : 'neutral'} title={about}>
              <Sentence text={detail} />
            </Notice>
          )
        );
      })}
      {count('failed') > 0 && (
        <div>
          <Button onClick={onBack}>Pick again</Button>
        </div>
      )}
    </Form>
  );
}
