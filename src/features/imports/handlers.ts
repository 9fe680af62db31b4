import type { captureRoutes } from '../../contract/api/capture.ts';
import type { Handlers } from '../handler.ts';
import { fileResponse } from '../http/file-response.ts';
import { extensionFor, zipExtension } from './extension.ts';

export const captureHandlers: Handlers<typeof captureRoutes> = {
  'GET /extension.zip': async ({ request }, { access }) =>
    fileResponse(await zipExtension(extensionFor(request, access.publicUrl())), 'application/zip'),

  'GET /api/v1/extension': async ({ request }, { access }) => extensionFor(request, access.publicUrl()),
};
