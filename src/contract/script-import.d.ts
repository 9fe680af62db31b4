declare module '*?script' {
  /** A JavaScript expression whose value is the module's exports. See build/script-import.ts. */
  const source: string;
  export default source;
}
