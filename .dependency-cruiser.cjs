module.exports = {
  forbidden: [
    {
      name: 'people-reach-the-gateway-through-the-client',
      severity: 'error',
      from: { path: '^(src/cli|console)/' },
      to: { path: '^src/', pathNot: '^src/(cli|client|contract)/' },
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
