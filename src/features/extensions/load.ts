// Loads the modules that `extensions` in steward.yaml lists. One that fails is named and skipped.

import fs from 'node:fs';
import { register } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { type PlatformAdapter, SendError } from '../../core/chat/platform.ts';
import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import { createSchema } from '../../core/config/schema.ts';
import { describeProblem } from '../../core/config/settings.ts';
import type { Feature, FeatureOptions } from '../../core/feature.ts';
import type { FeatureHost } from '../../core/runtime/job.ts';
import { notifyOperators } from '../../core/runtime/notify-operators.ts';
import { firstTimeIn } from '../../core/store/state.ts';
import { DAY, SECOND } from '../../core/util/clock.ts';
import { messageOf, UserError } from '../../core/util/errors.ts';
import { packagePath } from '../../core/util/files.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, escapeMarkdown, oneLine } from '../../core/util/text.ts';
import { withTimeout } from '../../core/util/timeout.ts';
import { extensionMessages } from './messages.ts';
import { toFeature } from './to-feature.ts';
import { checkFits, validateExtension } from './validate.ts';

const LOAD_TIMEOUT = 10 * SECOND;

let sdkIsResolvable = false;

/** A home has no node_modules, and an extension must share our own classes, such as `UserError`. */
function makeSdkResolvable(): void {
  if (sdkIsResolvable) return;
  sdkIsResolvable = true;
  const sdk = pathToFileURL(packagePath(import.meta.url.endsWith('.ts') ? 'src/sdk.ts' : 'dist/cli/sdk.js'));
  const hook = `export const resolve = (name, context, next) =>
    next(name === 'steward-agent/sdk' ? ${JSON.stringify(sdk)} : name, context);`;
  register(`data:text/javascript,${encodeURIComponent(hook)}`);
}

/** Logs it at every start, and tells the operators once a day. */
function reportFailure({ app, log }: FeatureHost, what: 'skipped' | 'platformFailed', file: string, reason: string) {
  log.error({ extension: file }, extensionMessages.en[what](file, reason));
  const messages = extensionMessages[app.settings.install.language];
  if (firstTimeIn(app.install, `extension-skipped:${file}`, DAY))
    notifyOperators(app, `${messages[what](escapeMarkdown(file), escapeMarkdown(reason))}\n\n${messages.fix}`);
}

/** Stands in for an extension that did not load, and reports it. */
const skipped = (file: string, reason: string): Feature => ({
  name: file,
  data: 'none',
  failedToLoad: true,
  doctor({ language }) {
    const { skipped, fix } = extensionMessages[language];
    return [{ level: 'problem', subject: 'extensions', detail: skipped(file, reason), fix }];
  },
  start: (host) => reportFailure(host, 'skipped', file, reason),
});

const reasonOf = (error: unknown): string => clip(oneLine(redact(messageOf(error))), 500);

/** Stands in for an adapter that could not be created. Its messages wait in the outbox. */
function offlineAdapter(platform: string): PlatformAdapter {
  const detail = 'its extension did not load';
  const fail = () => Promise.reject(new SendError('later', detail));
  return {
    platform,
    start() {},
    async stop() {},
    health: () => ({ ok: false, detail }),
    split: fail,
    editIntervalMs: () => SECOND,
    send: fail,
    edit: fail,
    remove: fail,
  };
}

/** A platform whose `create` throws is reported, and does not keep the bot from starting. */
function withGuardedPlatforms(file: string, feature: Feature, clock: FeatureOptions['clock']): Feature {
  let failure: string | undefined;
  const guard = (platform: PlatformDefinition): PlatformDefinition => ({
    ...platform,
    create: (env, host) =>
      withTimeout(clock, LOAD_TIMEOUT, async () => platform.create(env, host)).catch((error: unknown) => {
        failure = `${platform.name}: ${reasonOf(error)}`;
        return offlineAdapter(platform.id);
      }),
  });
  return {
    ...feature,
    platforms: feature.platforms?.map(guard),
    start(host) {
      if (failure) reportFailure(host, 'platformFailed', file, failure);
    },
  };
}

/** `settings` is the text of steward.yaml. No extension may replace a part of `builtIn`, or of an earlier extension. */
export async function loadExtensions(
  home: string,
  settings: string,
  builtIn: Feature[],
  { clock }: FeatureOptions,
): Promise<Feature[]> {
  const schema = createSchema(
    undefined,
    builtIn.flatMap(({ platforms = [] }) => platforms),
    true,
  );
  const parsed = schema.parseInstall('steward.yaml', settings);
  const files = schema.installSettings(parsed).extensions;
  // The bot may go on with the file's last good version, which may rely on extensions.
  if (!files.length) return parsed.problems.slice(0, 1).map((problem) => skipped('list', describeProblem(problem)));
  makeSdkResolvable();
  const loaded: Feature[] = [];
  for (const file of new Set(files)) {
    try {
      const module = path.resolve(home, file.replace(/^~(?=\/)/, homedir));
      if (!fs.existsSync(module)) throw new UserError(`There is no file ${module}.`);
      const exported = await withTimeout(clock, LOAD_TIMEOUT, () => import(pathToFileURL(module).href));
      const feature = toFeature(validateExtension(exported.default));
      checkFits(feature, [...builtIn, ...loaded]);
      loaded.push(withGuardedPlatforms(file, feature, clock));
    } catch (error) {
      loaded.push(skipped(file, reasonOf(error)));
    }
  }
  return loaded;
}
