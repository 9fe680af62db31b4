import type { requestRoutes } from '../../contract/api/requests.ts';
import { tokenStands } from '../../core/identity/tokens.ts';
import { describeSite } from '../../core/sites/list.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import type { Handlers } from '../handler.ts';
import { eventStream } from '../http/event-stream.ts';
import { approveOrigin, openLiveView, saveSession, typeStoredLogin } from '../live-view/by-hand.ts';
import { watch } from '../live-view/watch.ts';
import { answerRequest } from './answer.ts';
import { describeRequest, listRequests } from './list.ts';
import { findRequest } from './records.ts';

export const requestHandlers: Handlers<typeof requestRoutes> = {
  'GET /api/v1/requests': ({ member, query }, { db }) => listRequests(db, member, query),

  'GET /api/v1/requests/{id}': async ({ member, params }, { db }) =>
    describeRequest(db, await findRequest(db, member, params.id)),

  'POST /api/v1/requests/{id}/answer': async ({ member, params, body }, { db, access }) => {
    await answerRequest(access, member, params.id, body);
    return describeRequest(db, await findRequest(db, member, params.id));
  },

  'POST /api/v1/sites/{id}/live-view': async ({ member, params }, { db, access }) =>
    (await openLiveView(access, member, await findEditableSite(db, member, params.id))).state(),

  'GET /api/v1/live-views/{id}/stream': async ({ member, params, tokenId, request }, { db, access }) => {
    const mayGoOn = async (): Promise<boolean> => !request.signal.aborted && tokenStands(db, tokenId);
    return eventStream(watch(access.live.find(member, params.id), mayGoOn));
  },

  'POST /api/v1/live-views/{id}/input': ({ member, params, body }, { access }) =>
    access.live.find(member, params.id).input(body.events),

  'POST /api/v1/live-views/{id}/origins': ({ member, params, body }, { access }) =>
    approveOrigin(access, member, access.live.find(member, params.id), body.origin),

  'POST /api/v1/live-views/{id}/stored-login': ({ member, params }, { access }) =>
    typeStoredLogin(access, access.live.find(member, params.id)),

  'POST /api/v1/live-views/{id}/save': async ({ member, params }, { db, access }) => {
    const view = access.live.find(member, params.id);
    const adoption = await saveSession(access, member, view);
    return { ...adoption, format: 'live view', site: await describeSite(db, member, view.site.id) };
  },

  'DELETE /api/v1/live-views/{id}': ({ member, params }, { access }) =>
    access.live.end(access.live.find(member, params.id)),
};
