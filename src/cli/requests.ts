// What the CLI asks of the process that owns the home. Inputs and results are JSON.

import { z } from 'zod';
import { monthOf, statementCsv } from '../core/budget/statement.ts';
import { TEAM_SCOPE } from '../core/chat/audience.ts';
import { ROLES } from '../core/chat/inbox.ts';
import { tell } from '../core/cli/command.ts';
import type { Client } from '../core/clients/client.ts';
import { ClientRegistry } from '../core/clients/registry.ts';
import { switchPause } from '../core/commands/pause.ts';
import type { Environment } from '../core/config/environment.ts';
import { cliMessages } from '../core/messages/cli.ts';
import { ingressMessages } from '../core/messages/ingress.ts';
import { shardMessages } from '../core/messages/shards.ts';
import { Search } from '../core/search/search.ts';
import { INSTALL } from '../core/store/database.ts';
import type { HistoryRow } from '../core/store/history.ts';
import type { ClientContext } from '../core/tools/tool.ts';
import { toolboxOf } from '../core/tools/toolbox.ts';
import { systemClock } from '../core/util/clock.ts';
import { UserError } from '../core/util/errors.ts';
import { TERMINAL } from '../core/util/ids.ts';
import { createLog } from '../core/util/log.ts';
import type { Linker } from '../features/dashboard/link.ts';
import { queueUndoneErasures } from '../features/forget/jobs.ts';
import { IMPORT_AUDIENCES, importMessages, publicId } from '../features/import/history/store.ts';
import { invite, pair, waitingPairings } from '../features/pairing/pairing.ts';
import { recall } from '../features/recall/recall.ts';
import type { SkillsContext } from '../features/skills/commands/context.ts';
import { clientContexts } from './client-context.ts';
import { plainFeatures } from './tools.ts';

export interface Owner {
  registry: ClientRegistry;
  search: Search;
  contextFor(client: Client): ClientContext;
  /** No bot is running, so no timer fires. */
  alone?: boolean;
  /** Only a running bot has it. */
  dashboardLink?: Linker;
}

export function openOwner(home: string, env: Environment): Owner & { close(): Promise<void> } {
  const log = createLog('warn');
  const features = plainFeatures();
  const toolbox = toolboxOf(features.all);
  const registry = new ClientRegistry(home, env, systemClock, features);
  const search = new Search({ env, clock: systemClock, log, onProgress: tell });
  return {
    registry,
    search,
    alone: true,
    contextFor: clientContexts(registry, search, toolbox, log),
    close: () =>
      Promise.all([search.close(), toolbox.close()])
        .then(() => {})
        .finally(() => registry.close()),
  };
}

const request =
  <Input, Result>(input: z.ZodType<Input>, run: (owner: Owner, input: Input) => Result) =>
  (owner: Owner, given: Input): Result =>
    run(owner, input.parse(given));

function clientOf({ registry }: Owner, id: string): Client {
  const client = registry.client(id);
  if (client) return client;
  const { install, clients } = registry.settings;
  const [words, shard] = [shardMessages[install.language], registry.placement.of(id)];
  if (clients.has(id))
    throw new UserError(
      registry.placement.isMoving(id) ? words.moving(id) : shard ? words.elsewhere(id, shard) : words.notHere(id),
    );
  throw new UserError(cliMessages[install.language].unknownClient(id, [...clients.keys()]));
}

const skillsRequest = z.object({ client: z.string().optional(), args: z.string(), cwd: z.string().optional() });

function skillsContextOf(owner: Owner, { client: id, cwd }: z.infer<typeof skillsRequest>): SkillsContext {
  const client = id ? clientOf(owner, id) : owner.registry.anyClient();
  if (!client) throw new UserError(ingressMessages[owner.registry.settings.install.language].noClients);
  const libraries = [...(id ? [client.library] : []), client.library.parent];
  const by = { id: TERMINAL, name: 'Operator', outsider: false };
  return { ...owner.contextFor(client), by, libraries, places: [], cwd };
}

const importedMessage = z.object({
  id: z.string(),
  thread: z.string(),
  at: z.int(),
  speaker: z.string(),
  text: z.string(),
  link: z.string().nullable(),
});

export const MAX_HITS = 1000;
export type Hit = ReturnType<typeof hitOf>;

function hitOf(row: HistoryRow) {
  const { text, speaker, at, thread, channel, kind, link } = row;
  return { id: publicId(row), text, speaker, at: new Date(at).toISOString(), thread, channel, kind, link };
}

export const requests = {
  pair: request(
    z.object({ code: z.string(), role: z.enum(ROLES), client: z.string().optional() }),
    ({ registry }, input) => pair(registry, input.code, input.role, input.client, 'steward pair'),
  ),
  skills: request(skillsRequest, async (owner, input) => {
    const { runSkills } = await import('../features/skills/commands/run.ts');
    return (await runSkills(skillsContextOf(owner, input), input.args)) ?? '';
  }),
  testSkill: request(skillsRequest, async (owner, input) =>
    (await import('../features/learning/commands/cases.ts')).testSkill(skillsContextOf(owner, input), input.args),
  ),
  patchSkill: request(
    skillsRequest,
    async (owner, input) =>
      (await import('../features/skills/commands/export.ts')).patchOf(skillsContextOf(owner, input), input.args).text,
  ),
  evolveSkill: request(
    skillsRequest,
    async (owner, input) =>
      (await import('../features/learning/commands/evolve.ts')).orderEvolution(
        skillsContextOf(owner, input),
        input.args,
        true,
      ).id,
  ),
  followEvolution: request(skillsRequest, async (owner, input) =>
    (await import('../features/learning/cli/follow-evolution.ts')).followEvolution(
      skillsContextOf(owner, input),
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
      return runSchedules({ ...owner.contextFor(clientOf(owner, client)), by, scope }, args) ?? '';
    },
  ),
  pause: request(z.object({ client: z.string().optional(), paused: z.boolean() }), (owner, { client, paused }) =>
    switchPause(owner.registry, {
      id: client ? clientOf(owner, client).id : INSTALL,
      paused,
      by: TERMINAL,
      language: owner.registry.settings.install.language,
      resume: (id) => `steward resume${id && ` --client ${id}`}`,
      alone: true,
    }),
  ),
  statement: request(z.object({ client: z.string().optional(), month: z.string() }), ({ registry }, input) => {
    const { language } = registry.settings.install;
    const month = monthOf(registry, input.month, language);
    return statementCsv(registry, month, language, input.client ? [input.client] : undefined);
  }),
  audit: request(z.object({ client: z.string().optional() }), async (owner, { client }) =>
    (await import('../features/audit/audit.ts')).audit(owner.registry, client && clientOf(owner, client).id),
  ),
  dashboard: request(z.object({}), ({ registry, dashboardLink }) =>
    dashboardLink?.({ id: TERMINAL, name: 'Operator', outsider: false }, registry.settings.install.language),
  ),
  adoptClient: request(z.object({ id: z.string(), folder: z.string() }), async ({ registry }, unpacked) =>
    (await import('../features/backup/import-client.ts')).importClient(registry, unpacked),
  ),
  mendClient: request(z.object({ id: z.string(), folder: z.string() }), async ({ registry }, unpacked) => {
    const aside = (await import('../features/backup/restore-client.ts')).restoreClient(registry, unpacked);
    // Before the worker can start anything from the old rows.
    queueUndoneErasures(registry.client(unpacked.id));
    return aside;
  }),
  repeatErasures: request(
    z.object({ client: z.string().optional(), backedUpAt: z.number().optional() }),
    async ({ registry, search }, input) =>
      (await import('../features/backup/repeat-erasures.ts')).repeatErasures(registry, search, input),
  ),
  eraseClient: request(
    z.object({ id: z.string(), force: z.boolean().optional() }),
    async ({ registry, search, alone, contextFor }, { id, force }) => {
      const client = registry.client(id);
      return (await import('../features/retention/erase-client.ts'))
        .eraseClient(registry, id, !alone, force, client && contextFor(client).toolbox)
        .finally(() => search.dropCatalogues());
    },
  ),
  pairings: request(z.object({}), ({ registry }) => waitingPairings(registry)),
  invite: request(z.object({}), ({ registry }) => ({ code: invite(registry) })),
  importHistory: request(
    z.object({ client: z.string(), audience: z.enum(IMPORT_AUDIENCES), messages: z.array(importedMessage) }),
    (owner, { client, audience, messages }) => importMessages(clientOf(owner, client), audience, messages),
  ),
  moveIn: request(z.looseObject({ client: z.string() }), async (owner, input) => {
    const [{ batch }, { writeBatch }] = await Promise.all([
      import('../features/import/items.ts'),
      import('../features/import/write.ts'),
    ]);
    return writeBatch(owner.registry, clientOf(owner, input.client), batch.parse(input));
  }),
  catchUp: request(z.object({ client: z.string() }), (owner, { client }) =>
    owner.search.catchUp(clientOf(owner, client)),
  ),
  recall: request(
    z.object({ client: z.string(), query: z.string(), limit: z.int().min(1).max(MAX_HITS) }),
    async (owner, { client, query, limit }) =>
      (await recall(clientOf(owner, client), owner.search, TEAM_SCOPE, query, { limit, wait: true })).map(hitOf),
  ),
};
