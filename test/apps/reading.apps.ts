import { setTimeout } from 'node:timers/promises';
import { TOTP } from 'otpauth';
import { beforeAll, describe, expect, test } from 'vitest';
import { using } from '../support/fixtures.ts';
import { startTestGateway } from '../support/gateway.ts';
import { type App, bringUp, READ_APP_NAMES } from './app.ts';

describe.each(READ_APP_NAMES)('%s', (name) => {
  let app: App;
  beforeAll(async () => {
    app = await bringUp(name);
    return app.close;
  });

  test.each(['authenticated_fetch', 'browser_open'])(
    '%s has the marker on the first read and the second',
    async (tool) => {
      const { protectedUrl: url, login, signInOrigins, marker } = app;
      // A code is good only once, and another test may have used the current one.
      if (login.totpSecret) await setTimeout(new TOTP().remaining());
      // A gateway of its own, so that the first read has learned nothing from the other tool.
      const gateway = await using(startTestGateway());
      const { agent } = await gateway.connect({ url, login, signInOrigins });
      const mcp = await using(gateway.mcp(agent.token));
      for (const read of ['first read', 'second read']) {
        const { content, isError } = await mcp.callTool({ name: tool, arguments: { url } });
        const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
        // A page that is still empty may have the marker in its title.
        expect.soft(text.replace(/^Title: .*$/m, ''), read).toContain(marker);
        expect.soft(isError, read).toBeFalsy();
      }
    },
  );
});
