import './sites.css';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import type { ErrorCode } from '../../../src/contract/errors.ts';
import { call } from '../../api/call.ts';
import { readBlob, useBlobUrl } from '../../api/streams.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Notice, Sentence } from '../../ui/notice.tsx';
import { reasonInWords } from '../activity/reasons.ts';
import { useCheck } from './check.tsx';

const BY_HAND = 'Reconnect it by signing in yourself.';
const NOT_AGAIN = 'So that the account is not locked, the password is not tried again until you replace or confirm it.';

const ADVICE: Partial<Record<ErrorCode, string>> = {
  site_expired: 'Reconnect it. With a stored login, Keyporter renews the session by itself.',
  wrong_password: NOT_AGAIN,
  sign_in_unverified: NOT_AGAIN,
  sign_in_paused: NOT_AGAIN,
  code_needed: 'Store the login with its TOTP seed, or reconnect it by signing in yourself.',
  captcha: BY_HAND,
  passkey: BY_HAND,
  no_form_found: 'Edit the site to name its sign-in URL, or reconnect it by signing in yourself.',
  unapproved_origin: 'The password was kept from it. Approve it only if you know that it belongs to this site.',
};

interface Props {
  site: Site;
  onSignedIn?(): void;
}

/** Why a site has expired, the picture of its failed sign-in, and the remedies that take one click. */
export function Problem({ site, onSignedIn }: Props): ReactNode {
  if (!site.problem) return null;
  const { code, detail } = site.problem;
  return (
    <Notice tone="warning" title={reasonInWords(code)}>
      <div className="stack tight">
        <p>
          {site.editable
            ? (ADVICE[code as ErrorCode] ?? <Sentence text={detail} />)
            : 'Its creator or an admin can reconnect it.'}
        </p>
        {site.editable && <Remedy site={site} onSignedIn={onSignedIn} />}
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

function Remedy({ site, onSignedIn }: Props): ReactNode {
  const check = useCheck(site, onSignedIn);
  const origin = unapprovedOrigin(site);
  const body = { signInOrigins: [...site.signInOrigins, origin ?? ''] };
  const approve = (): Promise<Site> => call('PATCH /api/v1/sites/{id}', { id: site.id, body });
  if (!origin && ADVICE[site.problem?.code as ErrorCode] !== NOT_AGAIN) return null;
  return (
    <>
      <div className="remedy">
        <Button
          small
          busy={check.isPending}
          onClick={() => check.mutate(origin ? { after: approve } : { confirmPassword: 'true' })}
        >
          {origin ? `Approve ${origin}` : 'The password is right: try once more'}
        </Button>
      </div>
      <ErrorNote error={check.error} />
    </>
  );
}

/** The origin in the command that the gateway suggests. Whatever the site itself said comes after that. */
function unapprovedOrigin({ id, problem }: Site): string | undefined {
  if (problem?.code !== 'unapproved_origin') return undefined;
  return problem.detail.split(`\`keyporter site edit ${id} --sign-in-origins `)[1]?.split('`')[0];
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
