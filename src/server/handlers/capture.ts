import type { captureRoutes } from '../../contract/api/capture.ts';
import { extensionFor, zipExtension } from '../extension.ts';
import { fileResponse } from '../file-response.ts';
import type { Handlers } from '../handler.ts';

export const captureHandlers: Handlers<typeof captureRoutes> = {
  'GET /extension.zip': async ({ request }, { access }) =>
    fileResponse(await zipExtension(extensionFor(request, access.publicUrl())), 'application/zip'),

  'GET /api/v1/extension': async ({ request }, { access }) => extensionFor(request, access.publicUrl()),
};
