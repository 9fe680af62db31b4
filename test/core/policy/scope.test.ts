import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEntitled, judgeLease } from '../../../src/core/policy/lease.ts';
import { narrowest, type Scope } from '../../../src/core/policy/scope.ts';

const NOW = '2030-01-01T00:00:00.000Z';
const ids = fc.option(fc.subarray(['a', 'b', 'c']), { nil: undefined });
const scope = fc.record({ sites: ids, listed: ids, logins: ids });
const terms = fc.record({
  site: fc.record({
    ...{ id: fc.constantFrom('a', 'b'), name: fc.constant('Site'), url: fc.constant('https://site.test/') },
    ...{ workspaceId: fc.constantFrom('ours', 'theirs'), creatorId: fc.constantFrom('me', 'other') },
    ...{ domains: fc.constant(['site.test']), strict: fc.boolean(), shared: fc.boolean() },
    status: fc.constantFrom('new', 'active', 'revoked'),
    ...{ problemCode: fc.constant(null), problemDetail: fc.constant(null), retryAt: fc.constant(null) },
  }),
  grant: fc.option(
    fc.record({
      access: fc.constantFrom('read', 'act'),
      enabled: fc.boolean(),
      confirmed: fc.boolean(),
      paths: fc.constant([]),
      expiresAt: fc.constant(null),
    }),
  ),
});
const callerWith = (...scopes: Scope[]) => ({
  workspaceId: 'ours',
  memberId: 'me',
  agent: { id: 'agent', name: 'Agent' },
  runId: null,
  scope: narrowest(scopes),
});

test('adding a scope never allows a site or a login that was not allowed without it', () => {
  fc.assert(
    fc.property(fc.array(scope, { maxLength: 3 }), scope, terms, (scopes, added, found) => {
      const before = callerWith(...scopes);
      for (const after of [callerWith(...scopes, added), callerWith(added, ...scopes)]) {
        if (judgeLease(before, found, undefined, NOW)) expect(judgeLease(after, found, undefined, NOW)).toBeDefined();
        if (!isEntitled(before, found.site)) expect(isEntitled(after, found.site)).toBe(false);
      }
    }),
    { numRuns: 2000 },
  );
});
