import { type Command, Option } from 'commander';
import type { KeyStatus, Rotation, RotationInput } from '../../contract/api/operations.ts';
import { NEW_KEY_COMMAND } from '../../contract/new-key.ts';
import { action, type Context, showing } from '../action.ts';
import { table } from '../output.ts';
import { confirm, withConfirm } from '../prompts.ts';

export function addKeyCommands(program: Command): void {
  const key = program.command('key').description("the keys that seal stored secrets (for the installation's owner)");
  key
    .command('show')
    .description('show which keys are in use, by fingerprint')
    .action(showing('GET /api/v1/keys', describeKeys));
  withConfirm(key.command('rotate'))
    .description('replace the master key and the data keys, while the gateway runs')
    .addOption(new Option('--only <keys>', 'only these').choices(['master', 'data']))
    .action(action(rotate));
}

function describeKeys(keys: KeyStatus): string {
  const rows = keys.dataKeys.map(({ id, workspaceId, createdAt }) => ({
    'data key': id,
    workspace: workspaceId,
    made: createdAt,
  }));
  const unfinished = new Set(rows.map(({ workspace }) => workspace)).size < rows.length;
  const lines = [describeMaster(keys), table(rows, 'No data keys.')];
  if (unfinished) lines.push('A rotation is under way or was cut off. `keyporter key rotate --only data` finishes it.');
  return lines.join('\n\n');
}

async function rotate({ client, options, show }: Context<RotationInput & { yes?: boolean }>): Promise<void> {
  const { only } = options;
  const { master } = await client.call('GET /api/v1/keys');
  if (master.keptByGateway && only !== 'data') {
    await confirm(
      `This replaces the key in ${master.source}, and earlier backups open only with a copy of it. Go on?`,
      options,
    );
  }
  const rotation = await client.call('POST /api/v1/keys/rotate', { body: { only } });
  show(rotation, describeRotation(rotation, only));
}

function describeRotation({ masterRotated, data, keys }: Rotation, only: RotationInput['only']): string {
  const lines = data ? [`New data keys are in use, and ${data.resealed} values were sealed anew.`] : [];
  if (data?.damaged.length)
    lines.push(`These were damaged already, and must be stored anew: ${data.damaged.join(', ')}.`);
  if (masterRotated) lines.push(describeMaster(keys), 'Keep a copy of the new master key, and make a new backup.');
  else if (!only) {
    lines.push(
      `The master key is unchanged. To rotate it, put a new one (\`${NEW_KEY_COMMAND}\`) before it in ${keys.master.source}, and run this again.`,
    );
  }
  return lines.join('\n');
}

function describeMaster({ master: { inUse, source, offered } }: KeyStatus): string {
  const line = `The master key is ${inUse}, from ${source}.`;
  if (!offered.includes(inUse))
    return `${line} It is no longer there: put it back, or rotate, before the gateway stops.`;
  if (offered[0] !== inUse) return `${line} \`keyporter key rotate\` will switch to ${offered[0]}.`;
  return offered.length > 1
    ? `${line} Remove the keys after the first from there: only earlier backups need them.`
    : line;
}
