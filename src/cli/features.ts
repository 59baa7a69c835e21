import path from 'node:path';
import { builtInFeatures } from '../app.ts';
import type { Feature, FeatureOptions } from '../core/feature.ts';
import { readText, tryFileOperation } from '../core/util/files.ts';

/** The features of a home: those that ship, and then its extensions. Every CLI command and every bot gets them here. */
export async function loadFeatures(home: string, options: FeatureOptions): Promise<Feature[]> {
  const builtIn = builtInFeatures(options);
  // If the file cannot be read, the command that needs it says why.
  const settings = tryFileOperation(() => readText(path.join(home, 'steward.yaml'), 1)) ?? '';
  if (!/^[^#\n]*\bextensions\b/m.test(settings)) return builtIn;
  const { loadExtensions } = await import('../features/extensions/index.ts');
  return [...builtIn, ...(await loadExtensions(home, settings, builtIn, options))];
}
