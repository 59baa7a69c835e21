import { plainFeatures } from '../../src/cli/tools.ts';
import { findCommand } from '../../src/core/commands/registry.ts';

/** Each with the subcommands that other features add to it. */
export function chatCommands() {
  const features = plainFeatures();
  return features.collect('commands').map(({ name }) => findCommand(features, name));
}
