import './sites.css';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import type { ErrorCode } from '../../../src/contract/errors.ts';
import { call } from '../../api/call.ts';
import { readBlob, useBlobUrl } from '../../api/streams.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Notice, Refusal, Sentence } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { reasonInWords } from '../activity/reasons.ts';
import { useCheck } from './check.tsx';
import { useEnterLogin } from './enter-login.ts';
import { LoginForm, mendFor, Setback } from './login-form.tsx';
import { lackingFields, PROVIDER_NAMES } from './status.tsx';

const BY_HAND = 'Reconnect it by signing in yourself.';
const NOT_AGAIN = 'So that the account is not locked, the password is not tried again until you replace or confirm it.';

const ADVICE: Partial<Record<ErrorCode, string>> = {
  site_expired: 'Reconnect it. With a stored login, Keyporter renews the session by itself.',
  wrong_password: NOT_AGAIN,
  sign_in_unverified: NOT_AGAIN,
  sign_in_paused: NOT_AGAIN,
  field_needed: 'No attempt was spent. What you add is encrypted with the login. The labels are the site’s own words.',
  code_needed: 'Store the login with its TOTP seed, or reconnect it by signing in yourself.',
  captcha: BY_HAND,
  passkey: 'Reconnect it by signing in here, by hand, and add a passkey for Keyporter while you are there.',
  no_form_found: 'Edit the site to name its sign-in URL, or reconnect it by signing in yourself.',
  unapproved_origin: 'The password was kept from it. Approve it only if you know that it belongs to this site.',
};

interface Props {
  site: Site;
  onSignedIn?(): void;
  /** A login form is on screen already, and asks for what is missing. */
  hasForm?: boolean | undefined;
}

/** Why a site has expired, the picture of its failed sign-in, and the remedies that take one click. */
export function Problem({ site, onSignedIn, hasForm }: Props): ReactNode {
  if (!site.problem) return null;
  const { code, detail, retryAt } = site.problem;
  return (
    <Notice tone={retryAt ? 'info' : 'warning'} title={reasonInWords(code)}>
      <div className="stack tight">
        <p>{retryAt ? <Retry at={retryAt} /> : adviceFor(site, site.problem)}</p>
        {site.editable && !retryAt && <Remedy site={site} onSignedIn={onSignedIn} hasForm={hasForm} />}
        <details>
          <summary>What happened</summary>
          <p>
            <Sentence text={detail} />
          </p>
          {site.editable && site.hasScreenshot && <Picture site={site} />}
        </details>
      </div>
    </Notice>
  );
}

function adviceFor(site: Site, { code, detail, provider, fields }: NonNullable<Site['problem']>): ReactNode {
  if (!site.editable) return 'Its creator or an admin can reconnect it.';
  if ((fields || code === 'unapproved_origin') && !site.fields)
    return 'The member who stored its login can mend that. Or reconnect it with a login of your own.';
  if (provider)
    return `The site signs in with ${PROVIDER_NAMES[provider]}, which gets only a password that is marked as its own.`;
  return ADVICE[code as ErrorCode] ?? <Refusal code={code} detail={detail} />;
}

function Retry({ at }: { at: string }): ReactNode {
  const when = Date.parse(at) > Date.now() + 5000 ? <RelativeTime time={at} /> : 'at its next use';
  return <>Keyporter tries again by itself, {when}. You need do nothing.</>;
}

function Remedy({ site, onSignedIn, hasForm }: Props): ReactNode {
  const check = useCheck(site, onSignedIn);
  const entering = useEnterLogin(site, { onSignedIn });
  if (lackingFields(site)) return !hasForm && <LoginForm site={site} entering={entering} />;
  const mend = site.fields && site.problem && mendFor(site.problem, { login: {} });
  if (!mend && ADVICE[site.problem?.code as ErrorCode] !== NOT_AGAIN) return null;
  return (
    <>
      <div className="remedy">
        <Button
          small
          busy={check.isPending || entering.isPending}
          onClick={() => (mend ? entering.mutate(mend.entry) : check.mutate({ confirmPassword: 'true' }))}
        >
          {mend ? mend.label : 'The password is right: try once more'}
        </Button>
      </div>
      <ErrorNote error={check.error} />
      <Setback site={site} entering={entering} />
    </>
  );
}

function Picture({ site: { id } }: { site: Site }): ReactNode {
  const picture = useQuery({
    queryKey: ['sign-in picture', id],
    queryFn: async () => readBlob(await call('GET /api/v1/sites/{id}/screenshot', { id })),
  });
  const url = useBlobUrl(picture.data);
  return (
    url && (
      <img className="sign-in-picture" src={url} alt="The page on which the sign-in stopped, with secrets masked" />
    )
  );
}
