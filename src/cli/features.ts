import path from 'node:path';
import { builtInFeatures } from '../app.ts';
import type { Feature, FeatureOptions } from '../core/feature.ts';
import { readText } from '../core/util/files.ts';

function settingsText(home: string): string {
  try {
    return readText(path.join(home, 'steward.yaml'), 1) ?? '';
  } catch {
    // Whichever command needs the file will say why it cannot be read.
    return '';
  }
}

/** The features of a home: those that ship, and then its extensions. Every CLI command and every bot gets them here. */
export async function loadFeatures(home: string, options: FeatureOptions): Promise<Feature[]> {
  const builtIn = builtInFeatures(options);
  const settings = settingsText(home);
  if (!/^[^#\n]*\bextensions\b/m.test(settings)) return builtIn;
  const { loadExtensions } = await import('../features/extensions/index.ts');
  return [...builtIn, ...(await loadExtensions(home, settings, builtIn, options))];
}
