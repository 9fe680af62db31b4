import type { ReactNode } from 'react';
import { useRead } from '../../api/hooks.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';

/** Whoever came in by a link has no way back in but another link. */
export function useLacksPassword(): boolean {
  return useRead('GET /api/v1/account').data?.hasPassword === false;
}

export function NoPassword(): ReactNode {
  if (!useLacksPassword()) return null;
  const set = (
    <ButtonLink small href="/account">
      Set a password
    </ButtonLink>
  );
  return <Notice action={set}>You came in by a link that works once. Set a password to sign in again later.</Notice>;
}
