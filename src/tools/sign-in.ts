import { z } from 'zod';
import { grantMissing } from '../core/policy/lease.ts';
import { describeHealth, ensureSession } from '../engines/session/check.ts';
import { defineTool } from './tool.ts';

export const signIn = defineTool({
  name: 'sign_in',
  description: 'Sign in to a site with its stored login. The other tools do this themselves when needed.',
  needs: 'site',
  annotations: { readOnlyHint: false, destructiveHint: false },
  input: z.object({ site: z.string() }),
  async call({ site }, context) {
    const lease = await context.lease({ site });
    // It would load the site's own address, which this caller may not learn.
    if (lease.site.veiledName) throw grantMissing();
    return { text: describeHealth(lease.site, await ensureSession(context.engines, lease)) };
  },
});
