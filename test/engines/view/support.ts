import type { ServerResponse } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import type { Step } from '../../../src/contract/steps.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { paginate } from '../../../src/engines/readable/paging.ts';
import { AgentView, type PageView } from '../../../src/engines/view/view.ts';
import { evaluate, useBrowsers } from '../../support/browser.ts';
import { filesInMemory } from '../../support/files.ts';
import { type SeenRequest, serve } from '../../support/http.ts';

export const PASSWORD = 'tr0ub4dor&3_[Horse]';
export const CODE = '492817';

export type Route = string | ((response: ServerResponse, request: SeenRequest) => unknown);

export function textOf({ blocks }: Pick<PageView, 'blocks'>) {
  return paginate(blocks, { maxTokens: 1_000_000 }).text;
}

/** The ref that follows a name in a snapshot. */
export function refIn(text: string, name: string) {
  const ref = /^e\d+/.exec(text.split(`[${name}](`)[1] ?? '')?.[0];
  if (!ref) throw new Error(`No ${name} in:\n${text}`);
  return ref;
}

/** One Chromium for a test file. `visit` serves pages, with `OTHER` standing for a second site, and opens the first. */
export function usePages() {
  const browsers = useBrowsers();
  return async function visit(pages: string | Record<string, Route>) {
    const routes = typeof pages === 'string' ? { '/': pages } : pages;
    const site = await serve((request, response) => {
      const route = routes[request.url.split('?')[0]] ?? routes[`/${request.url.split('/')[1]}/*`] ?? 'Not found';
      if (typeof route !== 'string') return route(response, request);
      response.end(`<!doctype html>${route.replaceAll('OTHER', `http://other.test:${site.port}`)}`);
    });
    onTestFinished(() => void site.close());
    const browser = await browsers.open([site]);
    const redactor = new Redactor();
    redactor.add(new Secret(PASSWORD), 'password');
    redactor.add(new Secret(CODE), 'code');
    const learnSecrets = async () => redactor.addSession({ cookies: await browser.cookies(), origins: [] });
    const view = new AgentView({ browser, redactor, files: filesInMemory(), learnSecrets });
    await browser.tab.goto(site.url);
    const read = async () => textOf(await view.snapshot());
    const first = await read();
    const attempt = async (...steps: Step[]) => {
      const result = await view.act(steps);
      return { ...result, text: textOf(result) };
    };
    const act = async (...steps: Step[]) => {
      const result = await attempt(...steps);
      expect(result.error).toBeUndefined();
      return result;
    };
    const run = (script: string) => evaluate(browser.tab.mainFrame, script);
    return { site, browser, redactor, view, first, read, act, attempt, run, ref: (name: string) => refIn(first, name) };
  };
}

export const click = (ref: string): Step => ({ action: 'click', ref });
export const type = (ref: string, text: string): Step => ({ action: 'type', ref, text });
export const select = (ref: string, text: string): Step => ({ action: 'select', ref, text });
export const press = (text: string, ref?: string): Step => ({ action: 'press', ref, text });

export const append = (ref: string, text: string): Step => ({ action: 'append', ref, text });
export const replace = (ref: string, old: string, text: string): Step => ({ action: 'replace', ref, old, text });
export const highlight = (ref: string | undefined, text: string): Step => ({ action: 'highlight', ref, text });
export const keys = (text: string): Step => ({ action: 'keys', text });
