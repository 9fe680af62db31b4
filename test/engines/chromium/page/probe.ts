let calls = 0;

export const count = () => ++calls;
export const text = () => document.body.textContent;
export const globalType = (name: string) => typeof (globalThis as Record<string, unknown>)[name];
export const attribute = (element: Element, name: string) => element.getAttribute(name);
export const never = () => new Promise(() => undefined);
