export type ImpactKey<Key> = Key extends `${string} ${infer Path}` ? `GET ${Path}/impact` : never;

/** The route that says what this one would destroy. */
export function impactKey<Key extends string>(key: Key): ImpactKey<Key> {
  return `GET ${key.split(' ')[1]}/impact` as ImpactKey<Key>;
}
