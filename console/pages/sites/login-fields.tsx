import type { ReactNode } from 'react';
import type { LoginInput, NeededField, Site } from '../../../src/contract/api/sites.ts';
import { Checkbox, SelectField, TextField } from '../../ui/field.tsx';
import type { FormValues } from '../../ui/form.tsx';
import { FurtherFields, fieldsOf, NeededFields } from './further-fields.tsx';
import { PROVIDER_NAMES } from './status.tsx';

/** `new-password` keeps the browser from filling in the member's own password for the console. */
export function LoginFields({ site, needed = [] }: { site: Site; needed?: NeededField[] }): ReactNode {
  const places = [...site.domains, ...site.signInOrigins].join(', ');
  const keeping = site.fields ? 'Leave it empty to keep the one that you stored. ' : '';
  return (
    <>
      <TextField label="Username or e-mail" name="username" defaultValue={site.username ?? ''} />
      <TextField
        label="Password"
        name="password"
        type="password"
        autoComplete="new-password"
        required={!keeping}
        hint={`${keeping}Encrypted, never shown again, and typed only on ${places}, or at the provider that you choose.`}
      />
      <NeededFields fields={needed} />
      <FurtherFields stored={site.fields ?? []} />
      <details open={site.hasTotp || site.provider !== null || site.problem?.code === 'code_needed'}>
        <summary>One-time codes, Google or Microsoft</summary>
        <div className="stack">
          <TextField
            label="TOTP seed"
            name="totpSecret"
            type="password"
            autoComplete="new-password"
            optional
            hint={
              site.hasTotp
                ? 'Leave it empty to keep the seed that you stored for this username.'
                : 'The key or otpauth:// link that the site shows when you set up an authenticator app.'
            }
          />
          {site.hasTotp && <Checkbox label="Delete the stored seed" name="dropTotp" />}
          <SelectField
            label="Whose password is it?"
            name="provider"
            options={{ '': "The site's own", ...PROVIDER_NAMES }}
            defaultValue={site.provider ?? ''}
            hint="A provider's password is typed only on that provider's sign-in pages."
          />
        </div>
      </details>
    </>
  );
}

export function loginOf(values: FormValues, site: Site): LoginInput {
  const password = values.exact('password') || undefined;
  const provider = (values.optional('provider') ?? null) as LoginInput['provider'];
  return {
    username: values.text('username'),
    password,
    fields: fieldsOf(values),
    totpSecret: values.optional('totpSecret') ?? (values.checked('dropTotp') ? '' : undefined),
    // Naming a provider counts as a change, after which a rejected password is sent again.
    provider: password || provider !== site.provider ? provider : undefined,
  };
}
