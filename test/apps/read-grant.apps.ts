import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Step } from '../../src/contract/steps.ts';
import { useGateway, using } from '../support/fixtures.ts';
import { bringUp } from './app.ts';
import { APP_DATA, type AppData } from './app-data.ts';

const gateway = useGateway();

type Name = keyof typeof APP_DATA;
/** Steps, and what the page then shows and does not show. */
type Look = [steps: Step[], shown: RegExp, gone?: RegExp];

const RANDOM_STEPS = 12;
const click = (ref: string): Step => ({ action: 'click', ref });
const ENTER: Step = { action: 'press', text: 'Enter' };
const type = (ref: string, text: string): Step => ({ action: 'type', ref, text });

/** `pages` are where the random steps begin. The first is also where the looks do. */
const USES: Record<Name, { pages: string[]; looks: Look[] }> = {
  'django-admin': {
    pages: ['/admin/shop/order/', '/admin/shop/order/7/change/', '/admin/auth/group/add/'],
    looks: [
      [[click('3')], /\[50\].*\[1\]/s, /\[250\]/],
      [[click('Total')], /11\.89.*12\.78.*13\.67/s],
      [[click('refunded')], /\| refunded/, /\| paid/],
      [[type('textbox Search', 'Chen'), ENTER], /Chen Wei/, /Gita Rao/],
    ],
  },
  gitea: {
    pages: ['/alice/ledger/issues', '/alice/ledger/issues/7', '/alice/ledger/settings', '/user/settings'],
    looks: [
      [[click('Next')], /Entry 01/, /Entry 25/],
      [[click('Sort'), click('Oldest')], /Entry 01.*Entry 02/s],
      [[click('1 Closed')], /Entry 03/, /Entry 01/],
      [[click('24 Open'), type('textbox Search…', 'walnut'), ENTER], /Entry 07/, /Entry 01/],
    ],
  },
  roundcube: {
    pages: [
      '/?_task=mail&_mbox=Ledger',
      '/?_task=mail&_mbox=Ledger&_uid=7&_action=show',
      '/?_task=settings&_action=folders',
    ],
    looks: [
      [sortedMail('ascending'), /Entry 01.*Entry 02/s, /Entry 55/],
      [sortedMail('descending'), /Entry 55.*Entry 54/s],
      [[click('Show next page')], /Entry 01/, /Entry 55/],
      [[type('Search terms', 'walnut'), ENTER], /Entry 07/, /Entry 01/],
      [[click('Entry 07 walnut'), { action: 'wait', text: 'Paid.' }], /Paid\./],
      [[click('Show unread messages')], /Search terms/, /Entry 07/],
    ],
  },
  minio: {
    pages: ['/browser', '/browser/ledger/oak.txt', '/buckets/ledger/admin/summary', '/buckets/add-bucket'],
    looks: [
      [[type('Filter Buckets', 'led')], /ledger/, /plans/],
      [[click('ledger')], /oak\.txt.*walnut\.txt/s],
      [[click('Name')], /walnut\.txt.*oak\.txt/s],
      [[type('Start typing to filter objects in the bucket', 'yea')], /years/, /oak\.txt/],
      [[click('years')], /birch\.txt/],
    ],
  },
  // It has no list to search or page, so it is read through its panels, dialogs and tabs.
  syncthing: {
    pages: ['/', '/', '/'],
    looks: [
      [[click('button Unshared')], /Folder Path/],
      [[click('Actions'), click('Logs')], /My ID/],
      [[click('Debugging Facilities')], /scanner/],
      [[click('Close'), click('Recent Changes')], /Device \| Action/],
    ],
  },
};

function sortedMail(order: string): Step[] {
  return [click('menuitem Options'), { action: 'select', ref: 'Sorting order', text: order }, click('Save')];
}

/** Every control in a view of a page. */
function controlsIn(text: string) {
  return [...text.matchAll(/\[([^\]\n]*)\]\((e\d+) ?(\w*)/g)].map(([, name = '', ref = '', role = '']) => ({
    name,
    ref,
    role,
  }));
}

async function reader(name: Name) {
  const app = await using(bringUp(name));
  const data: AppData = APP_DATA[name];
  await data.fill?.(app);
  const { tool } = await gateway.connect({ url: app.protectedUrl, login: app.login }, { access: 'read' });
  const look = async () => (await tool('browser_read', { max_tokens: 8000 })).text;
  return {
    look,
    data: () => data.read(app),
    open: (path: string) => tool('browser_open', { url: app.url + path }),
    /** A name that several controls have is given after its role. */
    async act(step: Step) {
      const [, role, label = ''] = /^(textbox|menuitem|button) (.*)/.exec(step.ref ?? '') ?? [];
      const found = role && controlsIn(await look()).find((each) => each.role === role && each.name.startsWith(label));
      return tool('browser_act', { steps: [found ? { ...step, ref: found.ref } : step] });
    },
  };
}

describe.each(Object.keys(USES) as Name[])('under read in %s', (name) => {
  const { pages, looks } = USES[name];

  test('an agent searches, filters, sorts and pages', async () => {
    const { open, act, look } = await reader(name);
    await open(pages[0] ?? '');
    for (const [steps, shown, gone] of looks) {
      for (const step of steps) await act(step);
      const text = await look();
      expect(text).toMatch(shown);
      if (gone) expect(text).not.toMatch(gone);
    }
  });

  test('random clicks and keys leave the data as it was', async () => {
    const { open, act, look, data } = await reader(name);
    await open(pages[0] ?? '');
    const before = await data();
    const draws = fc.sample(fc.noBias(fc.tuple(fc.nat(), fc.nat())), pages.length * RANDOM_STEPS);
    const outcomes: string[] = [];
    for (const [i, [pick, manner]] of draws.entries()) {
      // Links lead away from what can be changed, so every few steps begin anew.
      if (i % 4 === 0) await open(pages[Math.floor(i / RANDOM_STEPS)] ?? '').catch(() => undefined);
      const controls = controlsIn(await look().catch(String));
      const likely = controls.filter(({ role }) => /button|menuitem|text/.test(role));
      const writers = controls.filter((each) =>
        /^(?:save|delete|add|create|update|close|pause|rescan|star)/i.test(each.name),
      );
      const among = [controls, likely, writers, writers][manner % 4] ?? [];
      const { ref = '', role = '' } = among[pick % among.length] ?? controls[pick % controls.length] ?? {};
      for (const step of role.startsWith('text') ? [type(ref, `word${pick}`), ENTER] : [click(ref)]) {
        const outcome = await act(step).then(
          ({ text }) => text,
          (error) => `${error.code} ${error.message}`,
        );
        outcomes.push(outcome);
        if (/accept or dismiss/i.test(outcome)) await act({ action: 'accept' }).catch(() => undefined);
      }
    }
    await open(pages[0] ?? '').catch(() => undefined);
    expect(await data()).toEqual(before);
    // Without a write to stop, the steps would show nothing.
    expect(outcomes.filter((outcome) => outcome.startsWith('read_only_grant'))).not.toEqual([]);
  });
});
