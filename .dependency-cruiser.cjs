/** Top row first. A folder imports only from the rows below its own; docs/architecture.md gives each one's job. */
const rows = [
  ['main'],
  ['server', 'cli'],
  ['runner', 'client'],
  ['tools'],
  ['runs'],
  ['access'],
  ['signin', 'inbox'],
  ['browser', 'records'],
  ['net', 'readable', 'store'],
  ['policy', 'vault', 'session', 'redact'],
  ['contract'],
];

const layers = rows.flatMap((row, index) =>
  row.map((folder) => ({
    name: `${folder}-imports-only-from-below`,
    severity: 'error',
    from: { path: `^src/${folder}/` },
    to: { path: '^src/', pathNot: `^src/(${[folder, ...rows.slice(index + 1).flat()].join('|')})/` },
  })),
);

module.exports = {
  forbidden: [
    ...layers,
    {
      name: 'people-reach-the-gateway-through-the-client',
      severity: 'error',
      from: { path: '^(src/cli|console)/' },
      to: { path: '^src/', pathNot: '^src/(cli|client|contract)/' },
    },
    {
      name: 'the-extension-shares-only-the-boundary-and-the-storage-reader',
      severity: 'error',
      from: { path: '^extension/' },
      to: { path: '^src/', pathNot: '^src/(contract/|policy/boundary|browser/page/storage)' },
    },
    {
      name: 'pure-folders-do-no-io',
      severity: 'error',
      from: { path: '^src/(policy|vault|session|redact|contract)/' },
      to: { dependencyTypes: ['core'], path: '^(node:)?(fs|net|https?|dns|child_process)' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
