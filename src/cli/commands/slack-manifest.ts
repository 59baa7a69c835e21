import { slackManifest } from '../../channels/slack/manifest.ts';
import { type Invocation, print } from '../command.ts';

export async function run({ flags }: Invocation): Promise<undefined> {
  print(JSON.stringify(slackManifest({ name: flags.name, publicUrl: flags.url }), null, 2));
}
