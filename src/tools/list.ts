import { authenticatedFetch } from './authenticated-fetch.ts';
import { browserAct } from './browser-act.ts';
import { browserClose } from './browser-close.ts';
import { browserOpen } from './browser-open.ts';
import { browserRead } from './browser-read.ts';
import { browserScreenshot } from './browser-screenshot.ts';
import { checkEmail } from './check-email.ts';
import { clickLinkInEmail } from './click-link-in-email.ts';
import { getEmailAddress } from './get-email-address.ts';
import { listSites } from './list-sites.ts';
import { putFile } from './put-file.ts';
import { requestAccess } from './request-access.ts';
import { runProcedure } from './run-procedure.ts';
import { saveProcedure } from './save-procedure.ts';
import { signIn } from './sign-in.ts';
import type { Tool } from './tool.ts';

export const TOOLS: readonly Tool[] = [
  listSites,
  authenticatedFetch,
  signIn,
  browserOpen,
  browserAct,
  browserRead,
  browserScreenshot,
  browserClose,
  saveProcedure,
  runProcedure,
  putFile,
  requestAccess,
  getEmailAddress,
  checkEmail,
  clickLinkInEmail,
];
