import { type Invocation, print } from '../../core/cli/command.ts';
import { slackManifest } from './manifest.ts';

export async function run({ flags }: Invocation): Promise<undefined> {
  print(JSON.stringify(slackManifest({ name: flags.name, publicUrl: flags.url }), null, 2));
}
