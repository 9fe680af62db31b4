import type { requestRoutes } from '../../contract/api/requests.ts';
import type { Handlers } from '../handler.ts';
import { answerRequest } from './answer.ts';
import { describeRequest, listRequests } from './list.ts';
import { findRequest } from './records.ts';
import type { RequestParts } from './tables.ts';

export const requestHandlers: Handlers<typeof requestRoutes, RequestParts> = {
  'GET /api/v1/requests': ({ member, query }, parts) => listRequests(parts, member, query),

  'GET /api/v1/requests/{id}': async ({ member, params }, parts) =>
    describeRequest(parts, await findRequest(parts.db, member, params.id)),

  'POST /api/v1/requests/{id}/answer': async ({ member, params, body }, parts) => {
    await answerRequest(parts, member, params.id, body);
    return describeRequest(parts, await findRequest(parts.db, member, params.id));
  },
};
