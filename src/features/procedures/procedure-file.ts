import { Document, isCollection, isScalar, visit } from 'yaml';
import { ProcedureDocument } from '../../contract/api/procedures.ts';
import { type Locate, parseYamlFile } from '../yaml-file.ts';

const ON_ONE_LINE = ['parameters', 'target', 'to', 'with', 'modifiers'];

export function parseProcedureFile(bytes: Uint8Array): { input: ProcedureDocument; locate: Locate } {
  return parseYamlFile(bytes, {
    schema: ProcedureDocument,
    code: 'invalid_request',
    noun: 'procedure',
    needs: '`name:`, `site:` and `steps:`',
    prose: ['description', 'text', 'old', 'target.name', 'to.name', 'under', 'page'],
  });
}

export function writeProcedureFile(procedure: ProcedureDocument): string {
  const document = new Document(procedure, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_key, { key, value }) {
      if (isScalar(key) && ON_ONE_LINE.includes(`${key.value}`) && isCollection(value)) value.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}
