// Configuration as the rest of the bot sees it: validated, with defaults and overrides applied.
// Keys are spelt as in the YAML files.

import type { Language } from '../messages/language.ts';
import type { Address } from '../util/ids.ts';

export type Policy = 'auto' | 'ask' | 'forbid';

export interface Budget {
  daily_usd?: number;
  monthly_usd?: number;
  /** For one run with its subagents. A client that sets none gets the install's. */
  run_usd?: number;
}

/** US dollars per million tokens. */
export interface Rates {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
}

/** The rates for the whole of a call whose prompt has more than `above` tokens. */
export interface PriceTier extends Rates {
  above: number;
}

export interface Price extends Rates {
  /** In rising order. */
  tiers: PriceTier[];
}

/** An OpenAI-compatible service. */
export interface MediaService {
  url?: string;
  model?: string;
  key_variable?: string;
}

export interface MediaSettings {
  transcription: MediaService & { usd_per_minute: number };
  speech: MediaService & { voice: string; usd_per_1000_chars: number };
  images: MediaService & { usd_per_image: number };
  /** Files, relative to the home. Each is used only when its service has no `url`. */
  whisper_model?: string;
  piper_model?: string;
}

/** A server that speaks OpenAI's chat completions. */
export interface Provider {
  url?: string;
  /** The name of the variable that holds its key. */
  key?: string;
  free?: boolean;
}

/** An MCP server as written: a program to run or an address, with its variables not yet filled in. */
export interface McpServer {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  /** Folders and files that it may use, besides those that its other settings name. */
  paths?: string[];
  /** False runs it outside bubblewrap. */
  sandbox?: boolean;
  url?: string;
  headers?: Record<string, string>;
  oauth?: { client_id?: string; client_secret?: string; scope?: string; port?: number };
  include?: string[];
  exclude?: string[];
  policy?: Policy;
  timeout_seconds?: number;
  /** Also offered where the client's own people read. */
  shared?: boolean;
  enabled?: boolean;
}

export interface McpCall {
  tool: string;
  /** As JSON, with `{space}`, `{text}` and `{query}` not yet filled in. */
  arguments?: string;
}

/** Stored with each memory space, so its shape must stay compatible. */
export interface MemoryProviderSettings {
  kind: 'mem0' | 'honcho' | 'letta' | 'mcp';
  url?: string;
  key_variable?: string;
  /** Letta's handle for an embedding model. */
  embedding?: string;
  wait_seconds?: number;
  /** Whether the provider is queried at the start of a conversation. */
  at_start?: boolean;
  direct_messages?: boolean;
  server?: McpServer;
  create?: McpCall;
  add?: McpCall;
  search?: McpCall;
  erase?: McpCall;
}

/** The age in days after which each kind of data is deleted. `days` is the default for all kinds. */
export interface Retention {
  days?: number;
  history_days?: number;
  transcript_days?: number;
  run_days?: number;
  case_days?: number;
  file_days?: number;
}

export interface Backups {
  every_hours?: number;
  keep: number;
  /** Relative to the home. */
  folder: string;
}

/** What steward.yaml sets and a client.yaml may override, key by key. */
export interface CommonSettings {
  review_channel?: Address;
  /** Where the HTTP server is reached from outside, with no slash at its end. */
  public_url?: string;
  timezone: string;
  language: Language;
  models: { main: string; helper: string; judge: string; fallback: string[]; choices: string[] };
  providers: Record<string, Provider>;
  tools: Record<string, Policy>;
  prices: Record<string, Price>;
  approvals: { expire_days: number; separate_approver: boolean };
  /** `require_trial` makes a card's warnings binding: a task must have been tried before it is scheduled. */
  schedules: { require_trial: boolean };
  /** Whether messages that do not address the bot are kept as history. */
  keep_history: boolean;
  retention: Retention;
  memory: {
    snapshot_chars: number;
    profile_chars: number;
    /** The silence after which a conversation is reviewed. */
    review_minutes: number;
    /** The size at which a conversation is compressed, in place of half the model's context. */
    compress_tokens?: number;
    /** The main model's context, or each named model's. */
    context_tokens?: number | Record<string, number>;
  };
  /** Where the hub looks: git repositories, folders and archives. */
  skills: { sources: string[] };
  trials: {
    /** Whether runs and corrections are kept as cases, and how many runs for each skill. */
    keep_cases: boolean;
    cases: number;
    /** Whether this client's cases count for a shared skill's candidate that arose elsewhere. */
    share_cases: boolean;
    /** Whether a candidate is tried as soon as it is staged. */
    automatic: boolean;
    /** For one trial or test, and for one evolution. */
    budget_usd: number;
    evolve_usd: number;
  };
  web: {
    /** Hosts, host:port pairs and address ranges that may be reached though they are not public. */
    allow_private: string[];
    searxng_url?: string;
    /** The price of one search at Brave or Anthropic. */
    search_usd: number;
  };
  browser: { executable?: string };
  media: MediaSettings;
  mcp: Record<string, McpServer>;
  sandbox: {
    /** `auto` is bubblewrap where it works, and else the fallback. */
    engine: 'auto' | 'bubblewrap' | 'fallback';
    network: boolean;
    timeout_seconds: number;
    memory_mb: number;
    output_chars: number;
    background_minutes: number;
  };
  limits: {
    /** Model calls in one run. */
    steps: number;
    output_tokens: number;
    tool_result_chars: number;
    /** Conversations of one client that are worked on at once. */
    parallel_conversations: number;
    /** The silence after which a conversation's prompt is built afresh. */
    idle_hours: number;
    /** How many subagents one conversation may run at a time. */
    subagents: number;
    /** 1: a subagent cannot delegate. */
    subagent_depth: number;
  };
}

export interface InstallSettings extends CommonSettings {
  operators: Address[];
  backups: Backups;
  weekly_report: boolean;
  /** Module paths, relative to the home. They are loaded once, at startup. */
  extensions: string[];
  /** The install's variables that a client's own servers and services may use too. */
  shared_variables: string[];
  /** Caps on all clients together. */
  budget: Budget;
}

export interface ClientSettings extends CommonSettings {
  /** The folder's name. */
  id: string;
  name: string;
  /** The worker that should hold its data. Unset: the gateway. */
  shard?: string;
  channels: Address[];
  /** In the running bot, also the team channels that an outsider reads. */
  shared_channels: Address[];
  members: Address[];
  guests: Address[];
  approvers: Address[];
  /** Repositories are `owner/name`. `shared` also offers GitHub where the client's own people read. */
  github: { repositories: string[]; shared: boolean };
  /** Derived from steward.yaml. `variables` lists, for each inherited service, the variables that it refers to. */
  install: { shared_variables: string[]; variables: Record<string, string[]>; backups_folder: string };
  memory_provider?: MemoryProviderSettings;
  budget: Budget;
}

export interface Settings {
  install: InstallSettings;
  /** By id, in alphabetical order. */
  clients: ReadonlyMap<string, ClientSettings>;
}

export interface SettingsProblem {
  /** Relative to the home. */
  file: string;
  line: number;
  /** The cause and the fix. */
  message: string;
}

export const describeProblem = ({ file, line, message }: SettingsProblem): string => `${file}:${line}: ${message}`;
