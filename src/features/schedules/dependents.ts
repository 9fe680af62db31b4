import { mayEdit } from '../../core/identity/members.ts';
import { listNamed, nameKey } from '../../core/store/names.ts';
import { type Dependent, inWorkspace, partsOf, type Remover, type Rule, rowsLike, rule } from '../dependents.ts';
import type { FeatureCore } from '../feature.ts';
import type {} from '../procedures/dependents.ts';
import { isModelOf } from '../runner/dependents.ts';
import { type Order, openOrder, swapSchedule } from './records.ts';
import type { ScheduleRow } from './tables.ts';

declare module '../dependents.ts' {
  interface Subjects {
    schedules: { id: string };
  }
}

/** A schedule that can start no run is paused and not deleted, so that its task is not lost. */
export function scheduleDependents({ sealer }: FeatureCore<'schedules'>): Rule[] {
  const opened = new WeakMap<Remover, { row: ScheduleRow; order: Order | undefined }[]>();

  /** What a schedule refers to is sealed, so all are opened, once for each removal. One that does not open uses nothing. */
  async function using(remover: Remover, uses: (order: Order) => boolean | undefined): Promise<ScheduleRow[]> {
    const { db, by } = remover;
    let all = opened.get(remover);
    if (!all) {
      all = [];
      for (const row of await rowsLike(db, 'schedules', { workspaceId: by.workspaceId }))
        all.push({ row, order: await openOrder(sealer.in(db), row).catch(() => undefined) });
      opened.set(remover, all);
    }
    return all.filter(({ order }) => order && uses(order)).map(({ row }) => row);
  }

  const paused = async (remover: Remover, uses: (order: Order) => boolean | undefined): Promise<Dependent[]> =>
    (await using(remover, uses)).map((row) => ({
      ...listed(remover, row),
      fate: 'paused',
      carryOut: () => swapSchedule(remover.db, row, { paused: 1, nextAt: null }),
    }));

  const cutOff = async (remover: Remover, uses: (order: Order) => boolean | undefined): Promise<Dependent[]> =>
    (await using(remover, uses)).map((row) => ({ ...listed(remover, row), fate: 'cut-off' }));

  return [
    rule('members', ['schedules'], async (remover, { member }) =>
      (await rowsLike(remover.db, 'schedules', { memberId: member.id })).map((row) => listed(remover, row)),
    ),
    rule('agents', [], (remover, { id }) => paused(remover, ({ agentId }) => agentId === id)),
    rule('personas', [], (remover, { id }) => paused(remover, ({ personaIds }) => personaIds?.includes(id))),
    // Nobody's schedule keeps a site's editor from deleting it.
    rule('sites', [], async (remover, { id }) =>
      (await paused(remover, ({ loginIds }) => loginIds?.includes(id))).map((each) => ({
        ...each,
        holderId: undefined,
      })),
    ),
    rule('procedures', [], async (remover, { nameKey: key, siteId }) => {
      const all = await paused(
        remover,
        ({ run: { procedure } }) => procedure?.site === siteId && nameKey(procedure.name) === key,
      );
      return all.map((each) => ({ ...each, holderId: undefined }));
    }),
    rule('site-revoke', [], (remover, { id }) => cutOff(remover, ({ loginIds }) => loginIds?.includes(id))),
    rule('agent-cut-off', [], (remover, { id }) => cutOff(remover, ({ agentId }) => agentId === id)),
    rule('channels', [], (remover, { id }) => cutOff(remover, ({ channel }) => channel?.id === id)),
    rule('modelProviders', [], async (remover, { id, workspaceId }) => {
      const providers = await listNamed(remover.db, 'modelProviders', workspaceId);
      return cutOff(remover, ({ run, agentId }) => !agentId && isModelOf(id, providers, run.model ?? null));
    }),
    inWorkspace('schedules', 'schedule'),
    partsOf('schedules', ['firings']),
    partsOf('members', ['firings']),
  ];
}

function listed({ by }: Remover, { id, name, memberId }: ScheduleRow): Dependent {
  return { kind: 'schedule', id, name: mayEdit(by, { creatorId: memberId }) ? name : undefined, holderId: memberId };
}
