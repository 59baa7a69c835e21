import { builtInFeatures } from '../../src/app.ts';
import { findCommand } from '../../src/core/commands/registry.ts';
import { Features } from '../../src/core/feature.ts';
import { toolboxOf } from '../../src/core/tools/toolbox.ts';
import { systemClock } from '../../src/core/util/clock.ts';
import { createLog } from '../../src/core/util/log.ts';

/** The built-in features, with no bot. */
export const plainFeatures = () => new Features(builtInFeatures({ clock: systemClock, log: createLog('error') }));

export const plainToolbox = () => toolboxOf(plainFeatures().all);

/** Each with the subcommands that other features add to it. */
export function chatCommands() {
  const features = plainFeatures();
  return features.collect('commands').map(({ name }) => findCommand(features, name));
}
