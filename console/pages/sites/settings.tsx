import { type ReactNode, useState } from 'react';
import type { Site, SiteChange } from '../../../src/contract/api/sites.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, SelectField, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Picker } from '../../ui/picker.tsx';
import { LoginFields, loginOf } from './login-fields.tsx';
import { ENGINE_NAMES } from './status.tsx';

export function AddSite({ onClose, onAdded }: { onClose(): void; onAdded(site: Site): void }): ReactNode {
  const { data: agents = [] } = useRead('GET /api/v1/agents');
  const add = useChange('POST /api/v1/sites', {
    onSuccess(site) {
      onClose();
      onAdded(site);
    },
  });
  return (
    <Dialog title="Add a site" description="You sign in to it in the next step." onClose={onClose}>
      <Form
        submit="Add site"
        change={add}
        onCancel={onClose}
        onSubmit={(values) => add.mutate({ body: { ...settingsOf(values), agents: values.all('agents') } })}
      >
        <MainFields />
        {agents.length > 0 && <Picker label="Agents that may read it" name="agents" options={agents} />}
        <details>
          <summary>Domains, sign-in and engine</summary>
          <FurtherFields />
        </details>
      </Form>
    </Dialog>
  );
}

export function EditSite({ site, onClose }: { site: Site; onClose(): void }): ReactNode {
  const edit = useChange('PATCH /api/v1/sites/{id}', { done: 'Site saved', onSuccess: onClose });
  const [needsLogin, setNeedsLogin] = useState(false);
  function save(values: FormValues): void {
    // Naming the engine makes it forget what it has learnt, so what did not change is not sent.
    const changed = Object.entries(settingsOf(values)).filter(
      ([key, value]) => String(value) !== String(site[key as keyof Site]) && (key !== 'shared' || site.own),
    );
    const body = { ...Object.fromEntries(changed), ...(needsLogin && { login: loginOf(values, site) }) };
    edit.mutate(
      { id: site.id, body },
      { onError: (error) => 'code' in error && error.code === 'widening_needs_secret' && setNeedsLogin(true) },
    );
  }
  return (
    <Dialog title={`Edit ${site.name}`} onClose={onClose}>
      <Form submit="Save" change={edit} onCancel={onClose} onSubmit={save}>
        <MainFields site={site} />
        <FurtherFields site={site} />
        {needsLogin && <LoginFields site={site} />}
      </Form>
    </Dialog>
  );
}

function MainFields({ site }: { site?: Site }): ReactNode {
  return (
    <>
      <TextField
        label="Address"
        name="url"
        inputMode="url"
        required
        defaultValue={site?.url}
        placeholder="https://portal.example.com/account"
        hint="Best is a page that you see only when signed in."
      />
      <TextField
        label="Name"
        name="name"
        optional={!site}
        required={Boolean(site)}
        maxLength={100}
        defaultValue={site?.name}
      />
    </>
  );
}

function FurtherFields({ site }: { site?: Site }): ReactNode {
  return (
    <div className="stack">
      <TextField
        label="Approved domains"
        name="domains"
        optional
        defaultValue={site?.domains.join(', ')}
        hint="Separated by commas. Subdomains count, and the address's own host is always approved."
      />
      <TextField
        label="Sign-in URL"
        name="signInUrl"
        inputMode="url"
        optional
        defaultValue={site?.signInUrl ?? ''}
        hint="Only if the sign-in page cannot be found from the address."
      />
      <TextField
        label="Sign-in origins"
        name="signInOrigins"
        optional
        defaultValue={site?.signInOrigins.join(', ')}
        hint="Other places where the password may be typed, such as https://login.example.net. Agents cannot browse them."
      />
      <div className="columns">
        <SelectField
          label="Engine"
          name="engine"
          options={ENGINE_NAMES}
          defaultValue={site?.engine}
          hint="Basic reads without a browser, Advanced always with one."
        />
        <TextField
          label="Requests a minute"
          name="requestsPerMinute"
          type="number"
          min={1}
          optional
          defaultValue={site?.requestsPerMinute ?? ''}
          hint="The most that are sent to the site."
        />
      </div>
      {(site?.own ?? true) && (
        <Checkbox
          label="Share with the workspace"
          name="shared"
          defaultChecked={site?.shared}
          hint="Every member sees it, and every run of a granted agent is signed in, whoever started it."
        />
      )}
      <Checkbox
        label="Strict"
        name="strict"
        defaultChecked={site?.strict}
        hint="Its pages load scripts, images and data from the approved domains only."
      />
    </div>
  );
}

function settingsOf(values: FormValues): SiteChange & { url: string } {
  return {
    url: values.address('url'),
    name: values.optional('name'),
    domains: values.list('domains'),
    signInUrl: values.address('signInUrl') || null,
    signInOrigins: values.list('signInOrigins'),
    engine: values.text('engine') as Site['engine'],
    requestsPerMinute: Number(values.text('requestsPerMinute')) || null,
    shared: values.checked('shared'),
    strict: values.checked('strict'),
  };
}
