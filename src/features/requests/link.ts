import type { Access } from '../../core/core.ts';

/** Where a person answers a request. Anyone may be told it. */
export function linkTo(access: Access, requestId: string): string {
  return new URL(`/requests/${requestId}`, access.publicUrl()).href;
}

/** The request whose link comes first in a result or an error of the gateway's. */
export function requestIdIn(text: string): string | undefined {
  return /\/requests\/(req_[\da-f]+)/.exec(text)?.[1];
}
