import type { requestRoutes } from '../../contract/api/requests.ts';
import { atomically } from '../../core/store/database.ts';
import { atomic, type Handlers } from '../handler.ts';
import { answerRequest } from './answer.ts';
import { describeRequest, listRequests } from './list.ts';
import { findRequest } from './records.ts';
import { reopenRequest } from './reopen.ts';
import { pictureOf } from './shown-write.ts';
import type { RequestParts } from './tables.ts';
import { findKind, listKinds, markAsRead, takeBack } from './write-kinds.ts';

export const requestHandlers: Handlers<typeof requestRoutes, RequestParts> = {
  'GET /api/v1/requests': ({ member, query }, parts) => listRequests(parts, member, query),

  'GET /api/v1/requests/{id}': async ({ member, params }, parts) =>
    describeRequest(parts, await findRequest(parts.db, member, params.id)),

  'POST /api/v1/requests/{id}/answer': async ({ member, params, body }, parts) => {
    await answerRequest(parts, member, params.id, body);
    return describeRequest(parts, await findRequest(parts.db, member, params.id));
  },

  'POST /api/v1/requests/{id}/reopen': async ({ member, params }, parts) => {
    await atomically(parts.db, (tx) => reopenRequest(tx, member, params.id));
    return describeRequest(parts, await findRequest(parts.db, member, params.id));
  },

  'GET /api/v1/requests/{id}/picture': async ({ member, params }, parts) =>
    pictureOf(parts, await findRequest(parts.db, member, params.id)),

  'GET /api/v1/write-kinds': ({ member, query }, parts) => listKinds(parts, member, query),

  'GET /api/v1/write-kinds/{id}': ({ member, params }, parts) => findKind(parts, member, params.id),

  'POST /api/v1/write-kinds/{id}/mark': atomic(({ member, params }, parts) => markAsRead(parts, member, params.id)),

  'DELETE /api/v1/write-kinds/{id}': atomic(({ member, params }, parts) => takeBack(parts, member, params.id)),
};
