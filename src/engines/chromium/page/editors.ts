export function trackEditors(): void {}
