import type { Core } from '../core/core.ts';
import type { Sealer } from '../core/keys/sealer.ts';
import type { SealedTable } from '../core/store/tables.ts';
import type { Rule } from './dependents.ts';

/** What every feature starts from. */
export interface FeatureCore<Table extends SealedTable = never> extends Core {
  /** For the feature's own tables. */
  sealer: Sealer<Table>;
  /** Has something closed when the gateway stops, before whatever was started earlier. */
  closing<Part extends { close(): unknown }>(part: Part): Part;
}

/**
 * The shape of every folder here. Its `tables.ts` has its rows, its `handlers.ts` the code behind its routes, its
 * `dependents.ts` what a removal does to those rows, and its `feature.ts` this, which `src/main` starts.
 */
export interface Feature<Table extends SealedTable, Needs, Parts> {
  /** Its tables that hold sealed values. */
  sealed: Table[];
  /** Gives what its handlers, and the features above it, work with. */
  start(core: FeatureCore<NoInfer<Table>>, needs: Needs): Parts | Promise<Parts>;
  handlers: Record<string, (call: never, parts: NoInfer<Parts>) => Promise<unknown>>;
  /** What of its own depends on things that a person can delete or reset. */
  dependents?(core: FeatureCore<NoInfer<Table>>): Rule[];
}

export function defineFeature<Table extends SealedTable, Needs, Parts>(
  feature: Feature<Table, Needs, Parts>,
): Feature<Table, Needs, Parts> {
  return feature;
}
