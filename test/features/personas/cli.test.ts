import { expect, test } from 'vitest';
import { keyporter } from '../../cli/command.ts';
import { useGateway } from '../../support/fixtures.ts';
import { post } from '../mail/post.ts';

const gateway = useGateway();
const run = (line: string) => keyporter(line.split(' '), { KEYPORTER_HOME: gateway.home });

test('personas are added, edited, listed and deleted', async () => {
  expect((await run('persona add shopper --goal Browse --persistent --detail site=a=b')).stdout).toMatch(/site +a=b/);
  expect((await run('persona edit shopper --detail site= --json')).json()).toMatchObject({
    persistent: true,
    details: expect.not.objectContaining({ site: 'a=b' }),
  });
  await run('persona edit shopper --no-persistent');
  expect((await run('persona ls')).stdout).toMatch(/shopper +no +Browse/);
  await run('persona rm shopper --yes');
  expect((await run('persona show shopper')).stderr).toContain('There is no persona');
});

test("a site's address is made, and its mail read", async () => {
  await gateway.owner.call('POST /api/v1/sites', { body: { url: 'https://shop.example.com', name: 'shop' } });
  const { address } = (await run('site address shop --json')).json();
  await post(gateway, { to: address, subject: 'Confirm', text: 'Open https://shop.example.com/confirm/1' });
  expect((await run('site mail shop')).stdout).toContain('Open [link 1]\n\n1. https://shop.example.com/confirm/1');
});
