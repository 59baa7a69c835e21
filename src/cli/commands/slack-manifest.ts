import { UserError } from '../../base/errors.ts';
import { slackManifest } from '../../channels/slack/manifest.ts';
import { type Invocation, print } from '../command.ts';

export async function run({ flags: { name, url }, say }: Invocation): Promise<undefined> {
  if (url !== undefined && !(URL.canParse(url) && /^https:\/\/[^?#\s]+$/i.test(url))) {
    throw new UserError(say.notHttps(url));
  }
  print(JSON.stringify(slackManifest({ name, publicUrl: url?.replace(/\/+$/, '') }), null, 2));
}
