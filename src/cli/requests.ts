// What the CLI asks of the process that owns the home. Inputs and results are JSON.

import { z } from 'zod';
import { shardWording } from '../cluster/messages.ts';
import { monthOf, statementCsv } from '../core/budget/statement.ts';
import { TEAM_SCOPE } from '../core/chat/audience.ts';
import { ROLES } from '../core/chat/inbox.ts';
import { tell } from '../core/cli/command.ts';
import type { Client } from '../core/clients/client.ts';
import { Directory } from '../core/clients/registry.ts';
import { switchPause } from '../core/commands/pause.ts';
import type { Environment } from '../core/config/environment.ts';
import { cliWording } from '../core/messages/cli.ts';
import { gatewayWording } from '../core/messages/ingress.ts';
import { Search } from '../core/search/search.ts';
import { INSTALL } from '../core/store/database.ts';
import type { HistoryRow } from '../core/store/history.ts';
import type { Kit } from '../core/tools/tool.ts';
import { systemClock } from '../core/util/clock.ts';
import { UserError } from '../core/util/errors.ts';
import { TERMINAL } from '../core/util/ids.ts';
import { createLog } from '../core/util/log.ts';
import type { Linker } from '../features/dashboard/link.ts';
import { queueUndoneErasures } from '../features/forget/jobs.ts';
import { IMPORT_AUDIENCES, importMessages, publicId } from '../features/import/history/store.ts';
import { invite, pair, waitingPairings } from '../features/pairing/pairing.ts';
import { recall } from '../features/recall/recall.ts';
import type { Desk } from '../features/skills/commands/context.ts';
import { kits } from './client-context.ts';
import { plainToolbox } from './tools.ts';

export interface Owner {
  directory: Directory;
  search: Search;
  kitFor(client: Client): Kit;
  /** No bot is running, so no timer fires. */
  alone?: boolean;
  /** Only a running bot has it. */
  dashboardLink?: Linker;
}

export function openOwner(home: string, env: Environment): Owner & { close(): Promise<void> } {
  const log = createLog('warn');
  const toolbox = plainToolbox();
  const directory = new Directory(
    home,
    env,
    systemClock,
    toolbox.builtIn.map(({ name }) => name),
  );
  const search = new Search({ env, clock: systemClock, log, onProgress: tell });
  return {
    directory,
    search,
    alone: true,
    kitFor: kits(directory, search, toolbox, log),
    close: () =>
      Promise.all([search.close(), toolbox.close()])
        .then(() => {})
        .finally(() => directory.close()),
  };
}

const request =
  <Input, Result>(input: z.ZodType<Input>, run: (owner: Owner, input: Input) => Result) =>
  (owner: Owner, given: Input): Result =>
    run(owner, input.parse(given));

function clientOf({ directory }: Owner, id: string): Client {
  const client = directory.client(id);
  if (client) return client;
  const { install, clients } = directory.settings;
  const [words, shard] = [shardWording[install.language], directory.placement.of(id)];
  if (clients.has(id))
    throw new UserError(
      directory.placement.isMoving(id) ? words.moving(id) : shard ? words.elsewhere(id, shard) : words.notHere(id),
    );
  throw new UserError(cliWording[install.language].unknownClient(id, [...clients.keys()]));
}

const skillsRequest = z.object({ client: z.string().optional(), args: z.string(), cwd: z.string().optional() });

function deskOf(owner: Owner, { client: id, cwd }: z.infer<typeof skillsRequest>): Desk {
  const client = id ? clientOf(owner, id) : owner.directory.anyClient();
  if (!client) throw new UserError(gatewayWording[owner.directory.settings.install.language].noClients);
  const libraries = [...(id ? [client.library] : []), client.library.parent];
  const by = { id: TERMINAL, name: 'Operator', outsider: false };
  return { ...owner.kitFor(client), by, libraries, places: [], cwd };
}

const importedMessage = z.object({
  id: z.string(),
  thread: z.string(),
  at: z.int(),
  speaker: z.string(),
  text: z.string(),
  link: z.string().nullable(),
});

export const MOST_HITS = 1000;
export type Hit = ReturnType<typeof hitOf>;

function hitOf(row: HistoryRow) {
  const { text, speaker, at, thread, channel, kind, link } = row;
  return { id: publicId(row), text, speaker, at: new Date(at).toISOString(), thread, channel, kind, link };
}

export const requests = {
  pair: request(
    z.object({ code: z.string(), role: z.enum(ROLES), client: z.string().optional() }),
    ({ directory }, input) => pair(directory, input.code, input.role, input.client, 'steward pair'),
  ),
  skills: request(skillsRequest, async (owner, input) => {
    const { runSkills } = await import('../features/skills/commands/run.ts');
    return (await runSkills(deskOf(owner, input), input.args)) ?? '';
  }),
  testSkill: request(skillsRequest, async (owner, input) =>
    (await import('../features/learning/commands/cases.ts')).testSkill(deskOf(owner, input), input.args),
  ),
  patchSkill: request(
    skillsRequest,
    async (owner, input) =>
      (await import('../features/skills/commands/export.ts')).patchOf(deskOf(owner, input), input.args).text,
  ),
  evolveSkill: request(
    skillsRequest,
    async (owner, input) =>
      (await import('../features/learning/commands/evolve.ts')).orderEvolution(deskOf(owner, input), input.args, true)
        .id,
  ),
  followEvolution: request(skillsRequest, async (owner, input) =>
    (await import('../features/learning/cli/follow-evolution.ts')).followEvolution(
      deskOf(owner, input),
      input.args,
      owner.alone,
    ),
  ),
  schedules: request(
    z.object({ client: z.string().optional(), args: z.string() }),
    async (owner, { client = '', args }) => {
      const { runSchedules } = await import('../features/schedules/command.ts');
      const by = { id: TERMINAL, name: 'Operator', outsider: false };
      const scope = { audience: `private:${TERMINAL}`, clientFacing: false } as const;
      return runSchedules({ ...owner.kitFor(clientOf(owner, client)), by, scope }, args) ?? '';
    },
  ),
  pause: request(z.object({ client: z.string().optional(), paused: z.boolean() }), (owner, { client, paused }) =>
    switchPause(owner.directory, {
      id: client ? clientOf(owner, client).id : INSTALL,
      paused,
      by: TERMINAL,
      language: owner.directory.settings.install.language,
      resume: (id) => `steward resume${id && ` --client ${id}`}`,
      alone: true,
    }),
  ),
  statement: request(z.object({ client: z.string().optional(), month: z.string() }), ({ directory }, input) => {
    const { language } = directory.settings.install;
    const month = monthOf(directory, input.month, language);
    return statementCsv(directory, month, language, input.client ? [input.client] : undefined);
  }),
  audit: request(z.object({ client: z.string().optional() }), async (owner, { client }) =>
    (await import('../features/audit/audit.ts')).audit(owner.directory, client && clientOf(owner, client).id),
  ),
  dashboard: request(z.object({}), ({ directory, dashboardLink }) =>
    dashboardLink?.({ id: TERMINAL, name: 'Operator', outsider: false }, directory.settings.install.language),
  ),
  adoptClient: request(z.object({ id: z.string(), folder: z.string() }), async ({ directory }, unpacked) =>
    (await import('../features/backup/import-client.ts')).adoptClient(directory, unpacked),
  ),
  mendClient: request(z.object({ id: z.string(), folder: z.string() }), async ({ directory }, unpacked) => {
    const aside = (await import('../features/backup/restore-client.ts')).mendClient(directory, unpacked);
    // Before the worker can start anything from the old rows.
    queueUndoneErasures(directory.client(unpacked.id));
    return aside;
  }),
  repeatErasures: request(
    z.object({ client: z.string().optional(), backedUpAt: z.number().optional() }),
    async ({ directory, search }, input) =>
      (await import('../features/backup/repeat-erasures.ts')).repeatErasures(directory, search, input),
  ),
  eraseClient: request(
    z.object({ id: z.string(), force: z.boolean().optional() }),
    async ({ directory, search, alone, kitFor }, { id, force }) => {
      const client = directory.client(id);
      return (await import('../features/retention/erase-client.ts'))
        .eraseClient(directory, id, !alone, force, client && kitFor(client).toolbox)
        .finally(() => search.dropCatalogues());
    },
  ),
  pairings: request(z.object({}), ({ directory }) => waitingPairings(directory)),
  invite: request(z.object({}), ({ directory }) => ({ code: invite(directory) })),
  importHistory: request(
    z.object({ client: z.string(), audience: z.enum(IMPORT_AUDIENCES), messages: z.array(importedMessage) }),
    (owner, { client, audience, messages }) => importMessages(clientOf(owner, client), audience, messages),
  ),
  moveIn: request(z.looseObject({ client: z.string() }), async (owner, input) => {
    const [{ batch }, { writeBatch }] = await Promise.all([
      import('../features/import/items.ts'),
      import('../features/import/write.ts'),
    ]);
    return writeBatch(owner.directory, clientOf(owner, input.client), batch.parse(input));
  }),
  catchUp: request(z.object({ client: z.string() }), (owner, { client }) =>
    owner.search.catchUp(clientOf(owner, client)),
  ),
  recall: request(
    z.object({ client: z.string(), query: z.string(), limit: z.int().min(1).max(MOST_HITS) }),
    async (owner, { client, query, limit }) =>
      (await recall(clientOf(owner, client), owner.search, TEAM_SCOPE, query, { limit, wait: true })).map(hitOf),
  ),
};
