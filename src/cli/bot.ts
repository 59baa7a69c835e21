// The one place where the bot's parts are wired together.

import { type Clock, HOUR, SECOND } from '../base/clock.ts';
import { UserError } from '../base/errors.ts';
import type { Platform } from '../base/ids.ts';
import type { Log } from '../base/log.ts';
import { createTerminalChannel, type TerminalChannel } from '../channels/terminal/index.ts';
import { Directory } from '../clients/directory.ts';
import type { Environment } from '../clients/environment.ts';
import { describeProblem } from '../clients/settings.ts';
import { Gateway } from '../gateway/gateway.ts';
import type { Hooks } from '../gateway/hooks.ts';
import { channelHost } from '../gateway/host.ts';
import type { Routes } from '../gateway/http.ts';
import { waitingPairings } from '../gateway/pairing.ts';
import { watchReaders } from '../gateway/readers.ts';
import { reportingPause, reportSettings } from '../gateway/settings-watch.ts';
import { queueAllUndoneErasures } from '../keeping/repeat-erasures.ts';
import { openQueue } from '../queue/open.ts';
import { reportIfDue } from '../records/audit/weekly.ts';
import { Telemetry } from '../records/telemetry/telemetry.ts';
import { Search } from '../search/search.ts';
import { recoverLibraries } from '../skills/moves.ts';
import { homeId, pruneSeen } from '../store/state.ts';
import { toolFamilies } from '../tools/catalogue.ts';
import type { Tool } from '../tools/tool.ts';
import { toolboxOf } from '../tools/toolbox.ts';
import { clockWatch } from '../worker/clock-watch.ts';
import { queueWatch } from '../worker/queue-watch.ts';
import { storageWatch } from '../worker/storage-watch.ts';
import { Worker } from '../worker/worker.ts';
import { Cluster } from './cluster.ts';
import { keeping, refuseUnfitHome } from './keeping.ts';
import { kits } from './kits.ts';
import { announceProxies } from './network.ts';
import { nodeFindings } from './network-checks.ts';
import { platformChannels } from './platforms.ts';
import type { Owner } from './requests.ts';
import { createWeb } from './web.ts';

export interface BotOptions {
  home: string;
  env: Environment;
  clock: Clock;
  log: Log;
  /** Whether to connect to Slack and Telegram, and serve HTTP. */
  platforms: boolean;
  /** Added to the built-in ones, or in place of those of the same name. */
  tools?: Tool[];
}

export interface Bot {
  terminal: TerminalChannel;
  owner: Owner;
  stop(): Promise<void>;
}

/** Runs the chore after `firstMs` and then every `ms`, until the returned function is called. */
function every(ms: number, { clock, log }: BotOptions, chore: () => unknown, firstMs = 0): () => void {
  let cancel = clock.after(firstMs, async function again() {
    cancel = clock.after(ms, again);
    try {
      await chore();
    } catch (error) {
      log.error({ err: error }, 'upkeep failed');
    }
  });
  return () => cancel();
}

/** The caller holds the home's lock. */
export async function startBot(options: BotOptions): Promise<Bot> {
  const { home, env, clock, log, platforms, tools = [] } = options;
  const own = ({ name }: Tool) => !tools.some((tool) => tool.name === name);
  const families = toolFamilies({ clock, log }).map((family) => ({ ...family, tools: family.tools.filter(own) }));
  const toolbox = toolboxOf([...families, { tools }]);
  refuseUnfitHome(home);
  announceProxies(home, log);
  for (const { detail, fix } of nodeFindings('en')) log.warn({ fix }, detail);
  const directory = new Directory(
    home,
    env,
    clock,
    toolbox.builtIn.map(({ name }) => name),
  );
  const closers: (() => unknown)[] = [() => directory.close()];
  const stop = async () => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  try {
    const fatal = directory.source.unusable().filter(({ file }) => file === 'steward.yaml');
    if (fatal.length) throw new UserError(fatal.map(describeProblem).join('\n'));

    const gateway = new Gateway(directory, log, (person, language) => web.link(person, language));
    const hostFor = (platform: Platform) => channelHost(platform, directory, gateway, log);
    const terminal = createTerminalChannel(hostFor('terminal'));
    const connected = platforms ? await platformChannels(env, hostFor) : [];
    const channels = new Map([terminal, ...connected].map((channel) => [channel.platform, channel]));
    closers.push(() => Promise.all([...channels.values()].map((channel) => channel.stop())));

    const queue = await openQueue({ redisUrl: env.REDIS_URL, name: `steward-${homeId(directory.install)}`, log });
    const telemetry = await Telemetry.open(env, log);
    closers.push(() => telemetry.close());
    const search = new Search({ env, clock, log });
    closers.push(
      () => search.close(),
      () => toolbox.close(),
    );
    const { isWorker } = directory.placement;
    const lease = (usd: number) => cluster.worker?.lease(usd);
    const kitFor = kits(directory, search, telemetry.toolbox(toolbox), log, telemetry, lease);
    const worker = new Worker({ directory, queue, channels, kitFor, log }, telemetry);
    const cluster = new Cluster({
      directory,
      gateway,
      log,
      platforms: connected.map(({ platform }) => platform),
      busyWith: (id) => worker.busyWith(id),
    });
    closers.push(
      () => cluster.close(),
      () => worker.stop(),
    );

    const web = createWeb({ directory, kitFor }, log);
    closers.push(web.close);
    // Only the gateway receives. A worker's adapters just send.
    const receiving = isWorker ? [] : connected;
    const webhooks = receiving.flatMap(({ webhook }) => webhook ?? []);
    if (platforms && (env.STEWARD_PORT || webhooks.length)) {
      const health = () => ({
        ...Object.fromEntries(receiving.map((channel) => [channel.platform, channel.health()])),
        ...cluster.health(),
        queue: queue.health(),
        storage: worker.health().ok ? gateway.health() : worker.health(),
      });
      const metrics = async (authorization?: string) =>
        (await import('../records/telemetry/metrics.ts')).metricsResponse(
          { directory, telemetry, health: health() },
          authorization,
        );
      let hooks: Promise<Hooks> | undefined;
      const hook: Routes['hook'] = async (path, delivery) => {
        hooks ??= import('../gateway/hooks.ts').then(
          ({ Hooks, AWAY }) => new Hooks(directory, (...to) => cluster.gateway?.hook(...to) ?? AWAY),
        );
        return (await hooks).receive(path, delivery);
      };
      await web.serve({ webhooks, hook, health, metrics });
    }

    recoverLibraries(directory, log);
    // A bot that runs only for `steward chat` cannot send to a platform, so it takes on no shard's work.
    if (platforms) {
      await cluster.tick();
      closers.push(every(SECOND, options, () => cluster.tick(), SECOND));
    }
    const followSettings = watchReaders(directory, worker.closing);
    worker.start();
    queueAllUndoneErasures(directory, log);
    for (const channel of [terminal, ...receiving]) channel.start();
    let tendLibraries: (() => void) | undefined;
    closers.push(
      every(2 * SECOND, options, storageWatch({ directory, channels, log })),
      every(reportingPause(directory), options, () => isWorker || reportSettings(directory, log, !connected.length)),
      every(reportingPause(directory), options, followSettings),
      every(2 * SECOND, options, clockWatch(directory, log, worker.closing)),
      every(2 * SECOND, options, queueWatch({ directory, queue })),
      every(2 * SECOND, options, () => gateway.releaseHeld()),
      every(
        30 * SECOND,
        options,
        async () => {
          tendLibraries ??= (await import('../learning/chores.ts')).libraryChores(directory, log);
          if (closers.length) tendLibraries();
        },
        SECOND,
      ),
      every(HOUR, options, () => reportIfDue(directory, worker.closing), SECOND),
      every(HOUR, options, () => {
        pruneSeen(directory.install);
        waitingPairings(directory);
      }),
    );
    const keeper = keeping(directory, log);
    closers.push(keeper.stop, every(30 * SECOND, options, keeper.tend, 10 * SECOND));
    log.info({ platforms: [...channels.keys()], clients: directory.settings.clients.size }, 'started');
    return { terminal, owner: { directory, search, kitFor, dashboardLink: web.link }, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
