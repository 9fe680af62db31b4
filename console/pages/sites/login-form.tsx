import { type ReactNode, useState } from 'react';
import { KeyporterError, SignInRefusal } from '../../../src/client/client.ts';
import type { NeededField, ProblemFacts, Site } from '../../../src/contract/api/sites.ts';
import { ERROR_STATUS } from '../../../src/contract/errors.ts';
import { Button } from '../../ui/button.tsx';
import { Form } from '../../ui/form.tsx';
import { ErrorNote, Notice, Refusal } from '../../ui/notice.tsx';
import type { Entering, Entry } from './enter-login.ts';
import { fieldsOf, NeededFields } from './further-fields.tsx';
import { LoginFields, loginOf } from './login-fields.tsx';
import { lackingFields, PROVIDER_NAMES } from './status.tsx';

interface Props {
  site: Site;
  entering: Entering;
}

/** Asks for a login, or only for the fields that the stored one lacks. What was typed stays when it is refused. */
export function LoginForm({ site, entering, submit = 'Save and sign in' }: Props & { submit?: string }): ReactNode {
  const [wantsWhole, setWantsWhole] = useState(false);
  const [asked, setAsked] = useState<NeededField[]>([]);
  const lacking = wantsWhole ? undefined : lackingFields(site);
  const refused = entering.error instanceof SignInRefusal ? entering.error.facts.fields : undefined;
  const unasked = refused?.filter(({ label }) => !asked.some((field) => field.label === label));
  if (unasked?.length) setAsked([...asked, ...unasked]);
  return (
    <Form
      submit={entering.isPending ? 'Signing in…' : submit}
      change={{ isPending: entering.isPending, error: null }}
      onSubmit={(values) => entering.mutate({ login: lacking ? { fields: fieldsOf(values) } : loginOf(values, site) })}
    >
      {lacking ? (
        <>
          <NeededFields fields={lacking} />
          <div>
            <Button variant="quiet" small onClick={() => setWantsWhole(true)}>
              Change the whole login instead
            </Button>
          </div>
        </>
      ) : (
        <LoginFields site={site} needed={asked} />
      )}
      <Setback site={site} entering={entering} />
    </Form>
  );
}

/** Why the last entry did not sign in, unless the site's own problem says so, and what one tap can do about it. */
export function Setback({ site, entering }: Props): ReactNode {
  const { data, error, variables: entry } = entering;
  if (data && !data.signedIn && !site.problem) {
    return (
      <Notice tone="warning" title="Stored, but not signed in">
        <Refusal {...data} />
      </Notice>
    );
  }
  if (!(error instanceof KeyporterError) || !entry) return <ErrorNote error={error} />;
  const isRefusal = error instanceof SignInRefusal;
  if (!isRefusal && error.code === site.problem?.code && error.code !== 'wrong_password') return null;
  const isUndecided = isRefusal
    ? !['wrong_password', 'field_needed'].includes(error.code)
    : ERROR_STATUS[error.code] > 500;
  const mend = isRefusal ? mendFor(error.facts, entry) : undefined;
  const next =
    mend ?? (isUndecided && { label: 'Replace the earlier sign-in anyway', entry: { ...entry, replace: true } });
  return (
    <>
      <ErrorNote error={error} />
      {next && (
        <div className="remedy">
          <Button small onClick={() => entering.mutate(next.entry)}>
            {next.label}
          </Button>
        </div>
      )}
    </>
  );
}

/** The change that lets a password go where its sign-in leads. */
export function mendFor({ origin, provider }: ProblemFacts, entry: Entry): { label: string; entry: Entry } | undefined {
  if (!provider) return origin ? { label: `Approve ${origin}`, entry: { ...entry, origin } } : undefined;
  return {
    label: `The password is my ${PROVIDER_NAMES[provider]} account's`,
    entry: { ...entry, login: { ...entry.login, provider } },
  };
}
