import { DefinitionInput } from '../../contract/api/definitions.ts';
import { type Locate, parseYamlFile } from '../yaml-file.ts';

export function parseDefinitionFile(bytes: Uint8Array): { input: DefinitionInput; locate: Locate } {
  return parseYamlFile(bytes, {
    schema: DefinitionInput,
    code: 'invalid_definition',
    noun: 'agent',
    needs: '`name:` and `instructions:`',
    prose: ['instructions'],
  });
}
