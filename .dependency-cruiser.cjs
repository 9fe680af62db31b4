const { LAYERS } = require('./build/layers.cjs');

const layers = Object.entries(LAYERS).flatMap(([root, rows]) =>
  rows.flatMap((row, index) =>
    row.map((folder) => ({
      name: `${folder}-imports-only-from-below`,
      severity: 'error',
      from: { path: `^${root}/${folder}/` },
      to: { path: `^${root}/[^/]+/`, pathNot: `^${root}/(${[folder, ...rows.slice(index + 1).flat()].join('|')})/` },
    })),
  ),
);

module.exports = {
  forbidden: [
    ...layers,
    {
      name: 'the-keyring-stays-in-the-core',
      severity: 'error',
      from: { pathNot: '^src/(core/|main/|server/handlers/operations)' },
      to: { path: '^src/core/keys/', pathNot: '^src/core/keys/sealer' },
    },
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
      to: { path: '^src/', pathNot: '^src/(contract/|core/policy/boundary|engines/chromium/page/storage)' },
    },
    {
      name: 'pure-folders-do-no-io',
      severity: 'error',
      from: { path: '^src/(core/(policy|vault|redact)|engines/(walls|meaning|writes)|contract)/' },
      to: { dependencyTypes: ['core'], path: '^(node:)?(fs|net|https?|dns|child_process)' },
    },
    {
      name: 'pure-folders-import-only-pure-ones',
      severity: 'error',
      from: { path: '^src/core/(policy|vault|redact)/' },
      to: { path: '^src/core/', pathNot: '^src/core/(policy|vault|redact)/' },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
