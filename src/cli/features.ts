import { builtInFeatures } from '../app.ts';
import type { Feature, FeatureOptions } from '../core/feature.ts';

/** The features of a home. Every CLI command and every bot gets them here. */
export async function loadFeatures(_home: string, options: FeatureOptions): Promise<Feature[]> {
  return builtInFeatures(options);
}
