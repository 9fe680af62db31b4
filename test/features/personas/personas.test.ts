import { expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startModel } from '../../support/model.ts';

const gateway = useGateway();

const add = (body: object, by = gateway.owner) =>
  by.call('POST /api/v1/personas', { body: { name: 'unnamed', goal: 'Look around.', ...body } });

test('details that are not given are made up, and a change touches only what it names', async () => {
  const { id, details } = await add({ name: 'Shopper', details: { 'First name': 'Givenina', age: 41 } });
  expect(details).toMatchObject({ 'First name': 'Givenina', age: '41', phone: expect.stringMatching(/555-01\d\d$/) });
  expect(details).not.toHaveProperty('firstName');

  const body = { profile: 'In a hurry.', details: { age: '', city: 'Sampleton' } };
  const { age: _, ...kept } = details;
  expect(await gateway.owner.call('PATCH /api/v1/personas/{id}', { id: 'shopper', body })).toEqual(
    expect.objectContaining({
      id,
      goal: 'Look around.',
      profile: 'In a hurry.',
      details: { ...kept, city: 'Sampleton' },
    }),
  );
  expect(gateway.storedText()).not.toContain('Givenina');
  await gateway.owner.call('DELETE /api/v1/personas/{id}', { id });
  expect(await codeOf(gateway.owner.call('GET /api/v1/personas/{id}', { id }))).toBe('not_found');
});

test('a name is used once, and a password or an address is no detail', async () => {
  await add({ name: 'Twin' });
  expect(await codeOf(add({ name: 'twin' }))).toBe('name_taken');
  for (const details of [{ password: 'x' }, { Email: 'a@example.test' }])
    expect(await codeOf(add({ details }))).toBe('invalid_request');
});

test("a member neither edits another's persona nor plays a persistent one, and an outsider does not see it", async () => {
  const { id } = await add({ name: 'Regular', persistent: true });
  const [{ client }, outsider] = [await gateway.addPerson('member'), await gateway.addPerson('outsider')];
  const model = await using(startModel());
  const body = { target: model.url, personas: [id], model: await model.connect(gateway.owner) };
  expect(await client.call('GET /api/v1/personas/{id}', { id })).toMatchObject({ editable: false });
  expect(await codeOf(client.call('PATCH /api/v1/personas/{id}', { id, body: { persistent: false } }))).toBe(
    'forbidden',
  );
  expect(await codeOf(client.call('POST /api/v1/personas/{id}/reset', { id }))).toBe('forbidden');
  expect(await codeOf(client.call('POST /api/v1/runs', { body }))).toBe('forbidden');
  expect(await codeOf(outsider.client.call('GET /api/v1/personas/{id}', { id }))).toBe('not_found');
});
