import type { Page } from 'playwright-core';
import { expect, onTestFinished, vi } from 'vitest';
import type { Client } from '../../../src/client/client.ts';
import type { Answer } from '../../../src/contract/api/requests.ts';
import { evaluate } from '../../support/browser.ts';
import type { TestGateway } from '../../support/gateway.ts';

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

export function idIn(text: string) {
  const id = /\/requests\/(req_[\da-f]+)/.exec(text)?.[1];
  if (!id) throw new Error(`No link in: ${text}`);
  return id;
}

/** Calls `request_access`. */
export async function ask(agent: { client: Client }, url: string, reason = 'To check the orders') {
  const { text } = await agent.client.tool('request_access', { url, reason });
  return { text, id: idIn(text) };
}

export const answer = (member: Client, id: string, body: Answer = { answer: 'allow' }) =>
  member.call('POST /api/v1/requests/{id}/answer', { id, body });

export const show = (member: Client, id: string) => member.call('GET /api/v1/requests/{id}', { id });

/** The error of a call that a person must help with. */
export async function refusalOf(call: Promise<unknown>) {
  const { code, message } = await call.then(
    () => expect.fail('not refused'),
    (error) => error,
  );
  return { code, message, id: idIn(message) };
}

/** Closes the current test's live views when it ends, since a member may have only a few. */
export function closeViewsAfter(gateway: TestGateway) {
  onTestFinished(() => gateway.parts.live.close());
}

/**
 * A person at the console's live view. They act through the console page alone; the gateway's tab is only looked at,
 * in place of eyes, to learn where things are.
 */
export async function personAt(page: Page, gateway: TestGateway, siteId: string, viewId?: string) {
  const { member } = await gateway.owner.call('GET /api/v1/me');
  const canvas = page.getByRole('img', { name: "The page in the gateway's browser" });
  const see = (expression: string) => {
    const view = viewId ? gateway.parts.live.find(member, viewId) : gateway.parts.live.onSite(member.id, siteId);
    if (!view) throw new Error('No live view is open');
    return evaluate(view.page.browser.tab.mainFrame, expression);
  };
  const find = (selector: string) =>
    eventually(async () => {
      await canvas.scrollIntoViewIfNeeded();
      const drawn = await canvas.evaluate((own: HTMLCanvasElement) => [own.width, own.height]);
      const box = await canvas.boundingBox();
      expect(drawn).toEqual([Math.round(box?.width ?? 0), Math.round(box?.height ?? 0)]);
      expect(await see('document.readyState')).toBe('complete');
      const { x, y, width, height } = await see(
        `(e => (e.scrollIntoView({ block: 'nearest' }), e.getBoundingClientRect().toJSON()))(document.querySelector(${JSON.stringify(selector)}))`,
      );
      expect(width, selector).toBeGreaterThan(0);
      return [(box?.x ?? 0) + x + width / 2, (box?.y ?? 0) + y + height / 2] as const;
    });
  const click = async (selector: string) => page.mouse.click(...(await find(selector)));
  return {
    canvas,
    see,
    find,
    click,
    isAt: (origin: string) => page.getByRole('button', { name: origin, exact: true }).waitFor(),
    sees: (text: string) => eventually(async () => expect(await see('document.body.innerText')).toContain(text)),
    async type(selector: string, text: string) {
      await click(selector);
      await page.keyboard.type(text);
    },
    save: () => page.getByRole('button', { name: 'Save signed-in session' }).click(),
  };
}

/** Opens the live view from the Connect dialog of a site's page. */
export async function connectByHand(page: Page, gateway: TestGateway, siteId: string) {
  await page
    .getByRole('button', { name: /^(Re)?connect/i })
    .first()
    .click();
  await page.getByRole('button', { name: 'Sign in here, by hand' }).click();
  return personAt(page, gateway, siteId);
}
