type Method = (...args: unknown[]) => unknown;

/** Tells `note` of each call of a method that returned. A proxy keeps the method's name and its native look. */
export function afterCall<Self, Result = unknown>(
  owner: Self,
  name: string,
  note: (self: Self, result: Result, args: unknown[]) => void,
): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  const part = descriptor.get ? 'get' : 'value';
  const hooked = new Proxy(descriptor[part] as Method, {
    apply(original, self, args): unknown {
      const result = Reflect.apply(original, self, args);
      note(self, result as Result, args);
      return result;
    },
  });
  Object.defineProperty(owner, name, { [part]: hooked });
}

/** Tells `note` of each object on which a property is set. */
export function afterSet<Self>(owner: Self, name: string, note: (self: Self) => void): void {
  const setter = Object.getOwnPropertyDescriptor(owner, name)?.set;
  if (!setter) return;
  const set = new Proxy(setter, {
    apply(original, self, args): void {
      Reflect.apply(original, self, args);
      note(self);
    },
  });
  Object.defineProperty(owner, name, { set });
}

/** Tells `note` of each object that a global constructor makes. */
export function afterNew<Made>(name: string, note: (made: Made, args: unknown[]) => void): void {
  const scope = globalThis as unknown as Record<string, (new () => object) | undefined>;
  const original = scope[name];
  if (!original) return;
  const hooked = new Proxy(original, {
    construct(target, args, newTarget): object {
      const made = Reflect.construct(target, args, newTarget);
      note(made as Made, args);
      return made;
    },
  });
  scope[name] = hooked;
  original.prototype.constructor = hooked;
}
