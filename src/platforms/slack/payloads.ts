// Schemas for Slack's payloads. Fields that are not listed are dropped.

import { z } from 'zod';
import { parseJson } from '../../core/util/text.ts';

const optionalText = z.string().optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).optional().catch(undefined);
const withId = z.object({ id: z.string() });

export const SlackFile = z.object({
  id: optionalText,
  name: optionalText,
  title: optionalText,
  subtype: optionalText,
  size: z.number().optional().catch(undefined),
  mode: optionalText,
  filetype: optionalText,
  mimetype: optionalText,
  file_access: optionalText,
  list_csv_download_url: optionalText,
  url_private: optionalText,
  url_private_download: optionalText,
});
export type SlackFile = z.infer<typeof SlackFile>;

/** The parts of a message that have content. Blocks and attachments have too many shapes to list: see `Fields`. */
export const Body = z.object({
  subtype: optionalText,
  user: optionalText,
  text: optionalText,
  files: listOf(SlackFile.catch({})),
  blocks: listOf(z.looseObject({ block_id: optionalText }).catch({})),
  attachments: listOf(z.unknown()),
  /** A huddle. */
  room: z.unknown().optional(),
});
export type Body = z.infer<typeof Body>;

/** An object of a shape that varies, in which a field of the wrong type reads as absent. */
export type Fields = Record<string, unknown>;
export const fieldsOf = (value: unknown): Fields => (value && typeof value === 'object' ? (value as Fields) : {});
export const fieldsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.map(fieldsOf) : []);
export const textOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? `${value}` : '';

/** A message, from an event or from history. */
export const SlackMessage = Body.extend({
  ts: z.string().regex(/^\d+\.\d+$/),
  bot_id: optionalText,
  bot_profile: z.object({ name: optionalText }).optional().catch(undefined),
  username: optionalText,
  thread_ts: optionalText,
  latest_reply: optionalText,
  client_msg_id: optionalText,
  metadata: z
    .object({ event_payload: z.object({ key: z.string() }) })
    .optional()
    .catch(undefined),
});
export type SlackMessage = z.infer<typeof SlackMessage>;

export const MessageCallback = z.object({
  type: z.literal('event_callback'),
  is_ext_shared_channel: flag,
  event: SlackMessage.extend({
    type: z.enum(['message', 'app_mention']),
    channel: z.string(),
    edited: z.unknown().optional(),
    /** In `message_changed`, the message as it is now. */
    message: SlackMessage.optional().catch(undefined),
    previous_message: SlackMessage.optional().catch(undefined),
    deleted_ts: SlackMessage.shape.ts.optional().catch(undefined),
  }),
});
export type MessageCallback = z.infer<typeof MessageCallback>;

export const ReactionCallback = z.object({
  type: z.literal('event_callback'),
  is_ext_shared_channel: flag,
  event: z.object({
    type: z.enum(['reaction_added', 'reaction_removed']),
    user: z.string(),
    reaction: z.string(),
    item_user: optionalText,
    item: z.object({ type: z.literal('message'), channel: z.string(), ts: z.string() }),
    event_ts: SlackMessage.shape.ts,
  }),
});
export type ReactionCallback = z.infer<typeof ReactionCallback>;

export const MemberCallback = z.object({
  type: z.literal('event_callback'),
  event: z.object({
    type: z.enum(['member_joined_channel', 'member_left_channel']),
    user: z.string(),
    channel: z.string(),
  }),
});
export type MemberCallback = z.infer<typeof MemberCallback>;

export const SlashCommand = z.object({
  command: z.string(),
  text: optionalText,
  user_id: z.string(),
  channel_id: z.string(),
  trigger_id: optionalText,
  response_url: optionalText,
});
export type SlashCommand = z.infer<typeof SlashCommand>;

export const ButtonPress = z.object({
  type: z.literal('block_actions'),
  user: withId,
  channel: withId.optional(),
  container: z.object({ channel_id: optionalText, thread_ts: optionalText }).optional(),
  message: z.object({ ts: optionalText, thread_ts: optionalText }).optional(),
  actions: z.array(
    z.object({
      action_id: z.string(),
      action_ts: optionalText,
      value: optionalText,
      text: z.object({ text: z.string() }).optional(),
    }),
  ),
  trigger_id: optionalText,
  response_url: optionalText,
});
export type ButtonPress = z.infer<typeof ButtonPress>;

/** What a modal carries from the press that opened it to its submission. */
export const Pressed = z.object({
  action: z.string(),
  channel: z.string(),
  thread: optionalText,
  replyHandle: optionalText,
});
export type Pressed = z.infer<typeof Pressed>;

export const ModalSubmission = z.object({
  type: z.literal('view_submission'),
  user: withId,
  view: z.object({
    id: z.string(),
    private_metadata: z.string().transform(parseJson).pipe(Pressed),
    state: z.object({ values: z.object({ answer: z.object({ answer: z.object({ value: optionalText }) }) }) }),
  }),
});

export const timeOf = (ts: string): number => Math.floor(Number(ts) * 1000);
export const tsOf = (time: number): string => (Math.max(0, time) / 1000).toFixed(6);
export const oldestFirst = (a: SlackMessage, b: SlackMessage): number => Number(a.ts) - Number(b.ts);
