// Runs the official MCP conformance suite against a gateway: `npm run test:conformance`, on Node 22 or later.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { register } from 'node:module';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';

/** The others need resources, prompts, logging or completion, or call the tools of the suite's own sample server. */
const SCENARIOS = ['server-initialize', 'ping', 'tools-list', 'tools-call-error', 'dns-rebinding-protection'];
const SUITE = resolve('node_modules/@modelcontextprotocol/conformance/dist/index.js');

if (Number.parseInt(process.versions.node, 10) < 22) {
  console.error(`The MCP conformance suite needs Node 22 or later. This is Node ${process.versions.node}.`);
  process.exit(1);
}

register('../../../build/script-hooks.ts', import.meta.url);
const { startTestGateway } = await import('../../support/gateway.ts');
const gateway = await startTestGateway();
const { agent } = await gateway.connect({ url: 'https://shop.example.com' });

// The suite cannot send a token. This adds one, and passes all else on as it is, Host and Origin included.
const relay = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${agent.token}` };
  const onward = request(`${gateway.url}/mcp`, { method: incoming.method, headers }, (reply) => {
    reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
  });
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
});
await once(relay.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}/mcp`;

for (const scenario of process.argv.length > 2 ? process.argv.slice(2) : SCENARIOS) {
  const suite = spawn(process.execPath, [SUITE, 'server', '--url', url, '--scenario', scenario], { cwd: gateway.home });
  const [output, errors, [status]] = await Promise.all([text(suite.stdout), text(suite.stderr), once(suite, 'exit')]);
  console.log(`${scenario}: ${/Passed: .*/.exec(output)?.[0] ?? 'did not run'}`);
  if (status === 0) continue;
  console.error(output, errors);
  process.exitCode = 1;
}
relay.close().closeAllConnections();
await gateway.close();
