import type { Page } from 'playwright-core';
import { afterEach, expect } from 'vitest';
import { useConsole } from '../support/console.ts';
import { useGateway } from '../support/fixtures.ts';

export const press = (scope: Pick<Page, 'getByRole'>, name: string | RegExp) =>
  scope.getByRole('button', { name, exact: true }).click();

export const eventually = <Value>(look: () => Promise<Value>) => expect.poll(look, { timeout: 30_000 });

/** Presses a button of the open dialog, and waits for the dialog to close. */
export async function finish(page: Page, name: string | RegExp) {
  await press(page.getByRole('dialog'), name);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** A gateway and its console, without sites, agents or activity at the start of each test. */
export function useEmptyConsole() {
  const gateway = useGateway();
  afterEach(async () => {
    for (const table of ['sites', 'agents', 'audit'] as const) await gateway.parts.db.deleteFrom(table).execute();
  });
  return { gateway, open: useConsole(gateway) };
}
