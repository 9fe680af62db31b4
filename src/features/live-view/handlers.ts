import type { liveViewRoutes } from '../../contract/api/requests.ts';
import { tokenStands } from '../../core/identity/tokens.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import type { Handlers } from '../handler.ts';
import { eventStream } from '../http/event-stream.ts';
import { addPasskey, approveOrigin, markProvider, openLiveView, saveSession, typeStoredLogin } from './by-hand.ts';
import type { LiveParts } from './live-views.ts';
import { openRecording, saveRecording } from './record-procedure.ts';
import { describeSignInSteps, forgetSignInSteps } from './sign-in-steps.ts';
import { watch } from './watch.ts';

export const liveViewHandlers: Handlers<typeof liveViewRoutes, LiveParts> = {
  'POST /api/v1/sites/{id}/live-view': async ({ member, params }, parts) =>
    (await openLiveView(parts, member, await findEditableSite(parts.db, member, params.id))).state(),

  'POST /api/v1/sites/{id}/recording': async ({ member, params, body }, parts) =>
    (await openRecording(parts, member, await findEditableSite(parts.db, member, params.id), body.url)).state(),

  'POST /api/v1/live-views/{id}/procedure': ({ member, params, body }, parts) =>
    saveRecording(parts, member, parts.live.find(member, params.id), body),

  'GET /api/v1/sites/{id}/sign-in-steps': async ({ member, params }, parts) =>
    describeSignInSteps(parts, member, await findEditableSite(parts.db, member, params.id)),

  'DELETE /api/v1/sites/{id}/sign-in-steps': async ({ member, params }, parts) =>
    forgetSignInSteps(parts, member, await findEditableSite(parts.db, member, params.id)),

  'GET /api/v1/live-views/{id}/stream': async ({ member, params, tokenId, request }, { db, live }) => {
    const mayGoOn = async (): Promise<boolean> => !request.signal.aborted && tokenStands(db, tokenId);
    return eventStream(watch(live.find(member, params.id), mayGoOn));
  },

  'POST /api/v1/live-views/{id}/input': ({ member, params, body }, { live }) =>
    live.find(member, params.id).input(body.events),

  'POST /api/v1/live-views/{id}/origins': ({ member, params, body }, parts) =>
    approveOrigin(parts, member, parts.live.findSignIn(member, params.id), body.origin),

  'POST /api/v1/live-views/{id}/provider': ({ member, params, body }, parts) =>
    markProvider(parts, member, parts.live.findSignIn(member, params.id), body.provider),

  'POST /api/v1/live-views/{id}/stored-login': ({ member, params }, parts) =>
    typeStoredLogin(parts, parts.live.findSignIn(member, params.id)),

  'POST /api/v1/live-views/{id}/passkey': async ({ member, params }, parts) =>
    addPasskey(parts, member, parts.live.findSignIn(member, params.id)),

  'POST /api/v1/live-views/{id}/passkey/keep': ({ member, params }, { live }) =>
    live.find(member, params.id).enrolment.keep(),

  'DELETE /api/v1/live-views/{id}/passkey': async ({ member, params }, { live }) =>
    live.find(member, params.id).enrolment.end(),

  'POST /api/v1/live-views/{id}/save': async ({ member, params }, parts) => {
    const view = parts.live.findSignIn(member, params.id);
    const adoption = await saveSession(parts, member, view);
    return { ...adoption, format: 'live view', site: await parts.showSite(parts.db, member, view.site.id) };
  },

  'DELETE /api/v1/live-views/{id}': ({ member, params }, { live }) => live.end(live.find(member, params.id)),
};
