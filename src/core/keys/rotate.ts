import pLimit from 'p-limit';
import type { Rotation, RotationInput } from '../../contract/api/operations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { NEW_KEY_COMMAND } from '../../contract/new-key.ts';
import { audit } from '../audit/audit.ts';
import { callerOf, type Member } from '../identity/members.ts';
import { forgetDeleted } from '../store/durable.ts';
import type { KeyedStore } from './keyring.ts';
import { rotateDataKeys } from './rotate-data.ts';
import { describeKeys, rotateMasterKey } from './rotate-master.ts';

/** Two at once could each take the other's key out of the master key's file. */
const inTurn = pLimit(1);

/** The master key goes first, so that the new data keys are never stored under the old one. */
export function rotateKeys(store: KeyedStore, owner: Member, { only }: RotationInput): Promise<Rotation> {
  const record = (detail: string): Promise<void> => audit(store.db, callerOf(owner), { action: 'key.rotate', detail });
  return inTurn(async () => {
    const masterRotated = only !== 'data' && (await rotateMasterKey(store));
    if (masterRotated) await record('master key');
    else if (only === 'master') {
      throw new KeyporterError(
        'conflict',
        `There is no new master key. Make one with \`${NEW_KEY_COMMAND}\`, put it before the old one in ${store.keyring.masters.source.name}, and try again.`,
      );
    }
    const data = only === 'master' ? null : await rotateDataKeys(store);
    if (data) await record('data keys');
    await forgetDeleted(store.db);
    return { masterRotated, data, keys: await describeKeys(store) };
  });
}
