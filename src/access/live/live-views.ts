export class LiveViews {
  async close(): Promise<void> {}
}
