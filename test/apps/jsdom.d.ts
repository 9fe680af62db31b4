// jsdom ships no types. This is the part that is used here.
declare module 'jsdom' {
  export class VirtualConsole {}
  export class JSDOM {
    constructor(html: string | Uint8Array, options?: { url?: string; virtualConsole?: VirtualConsole });
    readonly window: Window;
  }
}
