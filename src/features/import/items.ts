// The items that readers pass to the writer. They are JSON, since the writer may be in another process.

import { z } from 'zod';
import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import type { Address } from '../../core/util/ids.ts';
import type { LeftOutReason } from './messages.ts';

const address = z.custom<Address>((value) => typeof value === 'string' && /^\w+:\S+$/.test(value));

/** Where something was said at the source. The writer alone decides who may read it here. */
const room = z.object({
  /**
   * `public` and `closed` are channels and groups. `bot` is one person's chat with the agent, and `direct` a chat
   * among people. `own` is what only the owner saw, and `open` what the agent knew wherever it spoke.
   */
  kind: z.enum(['public', 'closed', 'bot', 'direct', 'own', 'open']),
  name: z.string(),
  address: address.optional(),
  members: z.array(address).optional(),
  /** The source has no other room, so it is imported without being named in `--channels`. */
  alone: z.boolean().optional(),
});

const texts = z.record(z.string(), z.string());
/** `from` names the item in the report. `others` are the other clients that the source has. */
const origin = { from: z.string(), others: z.array(z.string()).optional() };

export const item = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('message'),
    room,
    id: z.string(),
    thread: z.string(),
    at: z.int(),
    speaker: z.string(),
    text: z.string(),
  }),
  z.object({
    kind: z.literal('identity'),
    ...origin,
    file: z.enum(['AGENTS.md', 'voice.md', 'icp.md', 'positioning.md', 'visual-identity.md']),
    text: z.string(),
  }),
  z.object({
    kind: z.literal('memory'),
    ...origin,
    room,
    part: z.enum(['snapshot', 'archive', 'state', 'profile']),
    topic: z.string().optional(),
    date: z.iso.date().optional(),
    /** Markdown. */
    text: z.string(),
  }),
  z.object({
    kind: z.literal('skill'),
    ...origin,
    name: z.string(),
    files: z.array(z.object({ path: z.string(), base64: z.string(), executable: z.boolean().optional() })),
  }),
  z.object({
    kind: z.literal('schedule'),
    ...origin,
    id: z.string(),
    room,
    thread: z.string().optional(),
    name: z.string(),
    prompt: z.string(),
    when: z.object({
      cron: z.string().optional(),
      every_minutes: z.number().positive().optional(),
      at: z.string().optional(),
      timezone: z.string().optional(),
    }),
    skills: z.array(z.string()),
  }),
  z.object({
    kind: z.literal('mcp'),
    ...origin,
    name: z.string(),
    /** Its secrets are in `variables`. */
    server: z.object({
      command: z.string().optional(),
      args: z.array(z.string()).optional(),
      env: texts.optional(),
      cwd: z.string().optional(),
      url: z.string().optional(),
      headers: texts.optional(),
      include: z.array(z.string()).optional(),
      exclude: z.array(z.string()).optional(),
    }),
    variables: z.record(z.string().regex(/^MCP_\w+$/), z.string()),
  }),
]);

export const batch = z.object({
  client: z.string(),
  source: z.string(),
  dryRun: z.boolean(),
  /** The person who gets what was private. */
  owner: address,
  /** The names and ids from `--channels`. */
  channels: z.array(z.string()),
  items: z.array(item),
});

export type Room = z.infer<typeof room>;
export type Item = z.infer<typeof item>;
export type ItemOf<Kind extends Item['kind']> = Extract<Item, { kind: Kind }>;
export type Batch = z.infer<typeof batch>;

export interface LeftOut {
  kind: 'left';
  what: string;
  why: LeftOutReason;
  detail?: string;
}

export interface Source {
  path: string;
  client: { id: string; name: string; timezone: string };
  /** Which of OpenClaw's agents. */
  agent?: string;
  platforms: PlatformDefinition[];
}

export type SourceItem = Item | LeftOut;
export type Reader = (source: Source) => AsyncIterable<SourceItem>;

export const OWN: Room = { kind: 'own', name: 'private' };
export const OPEN: Room = { kind: 'open', name: 'team' };

/** Undefined for an unknown platform, and for a name in place of an id. */
export function addressOf(platform: PlatformDefinition | undefined, written = ''): Address | undefined {
  // OpenClaw writes every id in lower case.
  const id = [written, written.toUpperCase()]
    .map((one) => platform?.parseId(one))
    .find((one) => typeof one === 'string');
  return platform && id ? `${platform.id}:${id}` : undefined;
}
