// Every key, with how it is read and its default. The compiler keeps these tables in step with settings.ts.

import { isMap } from 'yaml';
import type { PlatformDefinition } from '../chat/platform-definition.ts';
import { SHARD_NAME } from '../clients/placement.ts';
import { LANGUAGES, type Language } from '../messages/language.ts';
import { canonicalTimeZone } from '../util/clock.ts';
import { distinctRepositories, repositoryName } from '../util/github-repository.ts';
import type { Address } from '../util/ids.ts';
import { addressList, findAddresses, oneAddress } from './addresses.ts';
import { backups, retention } from './backups.ts';
import { SettingsDocument } from './document.ts';
import {
  count,
  type Field,
  type Fields,
  field,
  flag,
  freeText,
  keyed,
  listOf,
  number,
  oneOf,
  optional,
  override,
  quote,
  type Reader,
  scalar,
  section,
  suggest,
  textList,
} from './fields.ts';
import { inheritedServers, installMcp, isMcpToolName, mcp } from './mcp.ts';
import { media } from './media.ts';
import { memoryProvider } from './memory-provider.ts';
import { models, namedModels, providers, unknownProviders } from './models.ts';
import { KNOWN_PRICES, price } from './prices.ts';
import type { Budget, ClientSettings, CommonSettings, InstallSettings, Policy, SettingsProblem } from './settings.ts';
import { inheritedVariables } from './variables.ts';
import { browser, web } from './web.ts';

/** A policy for one of these is accepted whether or not the tool is present. */
const STANDARD_TOOLS = [
  'read_file',
  'write_file',
  'delete_file',
  'run_command',
  'fetch_url',
  'remember',
  'recall',
  'load_skill',
  'propose_skill',
  'delegate',
  'create_schedule',
];

const countOrCounts: Reader<number | Record<string, number>> = (node, reading) =>
  isMap(node) ? keyed(() => count)(node, reading) : count(node, reading);
const duration = number('a number above 0, with no unit', (value) => value > 0);
const dollars = number('US dollars as a plain number, such as 5 or 0.50', () => true);
const policy = oneOf<Policy>(['auto', 'ask', 'forbid']);
const language = scalar(LANGUAGES.join(' or '), (text) =>
  LANGUAGES.find((code) => code === text.toLowerCase().split(/[-_]/)[0]),
);

const timezone = scalar('a time zone such as Europe/London, Asia/Shanghai or UTC', canonicalTimeZone);

const publicUrl = scalar('a URL such as https://steward.example.com', (text) =>
  /^https?:\/\/[^\s?#]+$/i.test(text) && URL.canParse(text) ? text.replace(/\/+$/, '') : undefined,
);

const shardName = scalar('a name of lower-case letters, digits and hyphens', (text) =>
  SHARD_NAME.test(text) ? text : undefined,
);

const addresses = field<Address[]>(addressList, []);

const repositoryNames = scalar('owner/name, such as acme/website, or the address of the repository', (text) => {
  const found = text
    .split(/\s*[,、]\s*|\s+/)
    .filter(Boolean)
    .map(repositoryName);
  return found.every((name) => name !== undefined) ? found : undefined;
});

const repositories: Reader<string[]> = (node, reading) =>
  distinctRepositories(listOf(repositoryNames)(node, reading) ?? []);

const github = section<ClientSettings['github']>({
  repositories: field<string[]>(repositories, []),
  shared: field(flag, false),
});

const budget = section<Budget>({
  daily_usd: optional(dollars),
  monthly_usd: optional(dollars),
  run_usd: optional(dollars),
});

const commonFields = (tools: readonly string[] | undefined): Fields<CommonSettings> => ({
  review_channel: optional(oneAddress),
  public_url: optional(publicUrl),
  timezone: field(timezone, 'UTC'),
  language: field<Language>(language, 'en'),
  models,
  providers,
  tools: field(
    keyed((name) =>
      !tools || tools.includes(name) || isMcpToolName(name)
        ? policy
        : `Unknown tool ${quote(name)}. ${suggest(name, tools)}`,
    ),
    {},
  ),
  prices: field(
    keyed(() => price),
    KNOWN_PRICES,
  ),
  approvals: section({ expire_days: field(duration, 7), separate_approver: field(flag, false) }),
  schedules: section({ require_trial: field(flag, false) }),
  keep_history: field(flag, true),
  retention,
  memory: section<CommonSettings['memory']>({
    snapshot_chars: field(count, 2200),
    profile_chars: field(count, 1375),
    review_minutes: field(duration, 20),
    compress_tokens: optional(count),
    context_tokens: field<CommonSettings['memory']['context_tokens']>(countOrCounts, undefined),
  }),
  skills: section({ sources: field<string[]>(textList, []) }),
  trials: section({
    keep_cases: field(flag, true),
    cases: field(count, 8),
    share_cases: field(flag, true),
    automatic: field(flag, true),
    budget_usd: field(dollars, 2),
    evolve_usd: field(dollars, 5),
  }),
  web,
  browser,
  media,
  mcp,
  sandbox: section<CommonSettings['sandbox']>({
    engine: field<CommonSettings['sandbox']['engine']>(oneOf(['auto', 'bubblewrap', 'fallback']), 'auto'),
    network: field(flag, false),
    timeout_seconds: field(duration, 300),
    memory_mb: field(count, 1024),
    output_chars: field(count, 20_000),
    background_minutes: field(duration, 60),
  }),
  limits: section({
    steps: field(count, 100),
    output_tokens: field(count, 16_000),
    tool_result_chars: field(count, 30_000),
    parallel_conversations: field(count, 8),
    idle_hours: field(duration, 6),
    subagents: field(count, 3),
    subagent_depth: field(count, 1),
  }),
});

const INSTALL_FIELDS: Fields<Omit<InstallSettings, keyof CommonSettings>> = {
  operators: addresses,
  backups,
  weekly_report: field(flag, true),
  extensions: field<string[]>(textList, []),
  shared_variables: field<string[]>(textList, []),
  budget,
};

const CLIENT_FIELDS: Fields<Omit<ClientSettings, keyof CommonSettings | 'id' | 'install'>> = {
  name: field(freeText, ''),
  shard: optional(shardName),
  channels: addresses,
  shared_channels: addresses,
  members: addresses,
  guests: addresses,
  approvers: addresses,
  github,
  memory_provider: memoryProvider,
  budget,
};

export const ADDRESS_KEYS = Object.entries({ ...commonFields(undefined), ...INSTALL_FIELDS, ...CLIENT_FIELDS })
  .filter(([, { read }]) => read === addressList || read === oneAddress)
  .map(([key]) => key);

export interface ParsedFile {
  overrides: unknown;
  /** The line of each channel that the file claims. */
  claims: ReadonlyMap<Address, number>;
  /** The line of each model that it names. */
  models: ReadonlyMap<string, number>;
  problems: SettingsProblem[];
}

const belongIn = (fields: object, place: string) =>
  new Map(Object.keys(fields).map((key) => [key, `${key} cannot be set in this file. Move it to ${place}.`]));

export function createSchema(
  toolNames: readonly string[] | undefined,
  platforms: PlatformDefinition[],
  anyPlatform = false,
) {
  const common = commonFields(toolNames && [...new Set([...STANDARD_TOOLS, ...toolNames])]);
  const install = section<InstallSettings>(
    { ...common, ...INSTALL_FIELDS, mcp: installMcp },
    belongIn(CLIENT_FIELDS, 'clients/<id>/client.yaml'),
  );
  const client = section<Omit<ClientSettings, 'id' | 'install'>>(
    { ...common, ...CLIENT_FIELDS },
    belongIn(INSTALL_FIELDS, 'steward.yaml'),
  );
  function parse<T>(file: string, text: string, { read }: Field<T>): ParsedFile {
    const document = new SettingsDocument(file, text, platforms, anyPlatform);
    const root = document.problems.length ? undefined : document.root;
    const overrides = root && read(root, { document, key: '' });
    const valid = document.problems.length ? undefined : root;
    const claimed = (isMap(valid) ? valid.items : [])
      .filter(({ key }) => ['channels', 'shared_channels'].includes(String(key).trim()))
      .flatMap(({ key, value }) => findAddresses(value, { document, key: String(key) }));
    const claims = new Map(claimed.map(({ address, node }) => [address, document.lineOf(node)]));
    return { overrides, claims, models: namedModels(valid, document), problems: document.problems };
  }
  return {
    parseInstall(file: string, text: string): ParsedFile {
      const parsed = parse(file, text, install);
      const unknown = unknownProviders(file, parsed.models, override(install.initial, parsed.overrides));
      return { ...parsed, problems: [...parsed.problems, ...unknown] };
    },
    parseClient: (file: string, text: string) => parse(file, text, client),
    installSettings: (parsed: ParsedFile | undefined): InstallSettings => override(install.initial, parsed?.overrides),
    clientSettings(id: string, parsed: ParsedFile, from: InstallSettings): ClientSettings {
      const inherited = Object.fromEntries(Object.entries(from).filter(([key]) => key in common));
      const mcp = inheritedServers(from.mcp, parsed.overrides);
      const own = override({ ...client.initial, ...inherited, mcp, id, name: id }, parsed.overrides);
      const variables = inheritedVariables(from, own, Object.keys(mcp));
      const { shared_variables, backups } = from;
      return { ...own, install: { shared_variables, variables, backups_folder: backups.folder } };
    },
  };
}
