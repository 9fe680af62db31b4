import { Plus } from 'lucide-react';
import { type ReactNode, useCallback, useState } from 'react';
import { useLocation } from 'wouter';
import type { Site } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { SelectField, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { counted, namesById } from '../../ui/words.ts';
import { LiveView, type OpenLive } from '../live/live-view.tsx';

interface Start {
  siteId: string;
  url: string | undefined;
}

export function RecordDialog({ sites, onClose }: { sites: Site[]; onClose(): void }): ReactNode {
  const [start, setStart] = useState<Start>();
  if (start) return <Recording {...start} onClose={onClose} />;
  const begin = (values: FormValues): void => setStart({ siteId: values.text('site'), url: values.optional('url') });
  return (
    <Dialog
      title="Record a procedure"
      description="You do the task once, signed in. It really happens on the site."
      onClose={onClose}
    >
      <Form submit="Start" onCancel={onClose} onSubmit={begin}>
        <SelectField label="Site" name="site" options={namesById(sites)} />
        <TextField
          label="First page"
          name="url"
          optional
          hint="An address or a path. The default is the site's address."
        />
      </Form>
    </Dialog>
  );
}

function Recording({ siteId, url, onClose }: Start & { onClose(): void }): ReactNode {
  const open = useCallback(
    () => call('POST /api/v1/sites/{id}/recording', { id: siteId, body: { url } }),
    [siteId, url],
  );
  return (
    <Dialog title="Record a procedure" size="large" onClose={onClose}>
      <LiveView open={open} lost="The steps were not kept.">
        {(live) => <Finish live={live} />}
      </LiveView>
    </Dialog>
  );
}

function Finish({ live: { state, ending } }: { live: OpenLive }): ReactNode {
  const [, navigate] = useLocation();
  const [isNaming, setNaming] = useState(false);
  const [others, setOthers] = useState(0);
  const save = useTask(
    (values: FormValues) => {
      const used = values.all('value');
      const pairs = values.all('parameter').map((name, place) => [name.trim(), used[place]]);
      const parameters = Object.fromEntries(pairs.filter(([name]) => name));
      const body = { name: values.text('name'), description: values.text('description'), parameters };
      return ending(() => call('POST /api/v1/live-views/{id}/procedure', { id: state.id, body }));
    },
    { done: 'Procedure saved', onSuccess: ({ id }) => navigate(`/procedures/${id}`) },
  );
  const { steps = 0, entries = [], flaw } = state.recording ?? {};
  if (flaw)
    return <Notice tone="warning">These steps cannot be kept, since {flaw}. Close this, and record again.</Notice>;
  if (!isNaming)
    return (
      <div className="row">
        <p className="hint grow" role="status">
          Recording: {counted(steps, 'step')}. Do the task, until the site shows that it is done.
        </p>
        <Button variant="primary" onClick={() => setNaming(true)}>
          Finish
        </Button>
      </div>
    );
  const rows = [...entries, ...Array.from({ length: others }, () => ({ label: '', value: '' }))];
  return (
    <Form submit="Save procedure" change={save} onCancel={() => setNaming(false)} onSubmit={save.mutate}>
      <div className="columns">
        <TextField label="Name" name="name" required autoFocus placeholder="refund_order" />
        <TextField label="Description" name="description" optional />
      </div>
      <p className="hint">
        Name each value that will differ next time, also one that was in a link or a row. One without a name stays as it
        is.
      </p>
      {[...rows.entries()].map(([place, { label, value }]) => (
        <div key={place} className="columns">
          <TextField label={`Parameter ${place + 1}`} name="parameter" optional defaultValue={parameterFor(label)} />
          {value ? (
            <Used label={`Value ${place + 1}`} value={value} />
          ) : (
            <TextField label={`Value ${place + 1}`} name="value" />
          )}
        </div>
      ))}
      <div className="row">
        <Button small icon={Plus} onClick={() => setOthers(others + 1)}>
          Another value
        </Button>
      </div>
    </Form>
  );
}

/** A text field would drop its line breaks. */
function Used({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <div>
      <TextField label={label} readOnly value={value} />
      <input type="hidden" name="value" value={value} />
    </div>
  );
}

function parameterFor(label: string): string {
  return (
    label
      .toLowerCase()
      .match(/[a-z]+/g)
      ?.slice(0, 3)
      .join('_') ?? ''
  );
}
