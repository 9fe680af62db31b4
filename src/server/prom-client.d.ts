// The library's main entry also loads its cluster, push and OpenTelemetry code, which would slow every start.
declare module 'prom-client/lib/*.js' {
  const part: unknown;
  export default part;
}
