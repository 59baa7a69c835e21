// Formatted text as Markdown. Only formatting that changes the meaning is kept, so bold and italic are not.
import type { MessageEntity, RichMessageButton, RichText } from 'grammy/types';
import { fenced } from '../../../core/util/text.ts';
import { isoTime, type ReadState, withId } from './state.ts';

const MENTION = /( ?)(?<![\w/])@(\w+)( ?)/g;

export const quoted = (text: string): string => text.replace(/^/gm, '> ');

const withTarget = (label: string, target?: string) => (!target || label === target ? label : `${label} (${target})`);

/** Removes mentions of the bot by searching the text: Telegram marks none that touches a Chinese character. */
function withoutBot(text: string, state: ReadState): string {
  const bot = state.options.bot?.username.toLowerCase();
  return text.replace(MENTION, (found, before: string, name: string, after: string) => {
    if (name.toLowerCase() !== bot) return found;
    state.mentionsBot = true;
    return before && after;
  });
}

export function buttonText(button: RichMessageButton, state: ReadState): string {
  const target = 'url' in button ? button.url : 'copy_text' in button ? button.copy_text.text : undefined;
  return `[Button: ${withTarget(richText(button.text, state), target)}]`;
}

/** `verbatim` is for code and addresses, where the bot's name is no mention. */
export function richText(node: RichText | undefined, state: ReadState, verbatim = false): string {
  if (!node) return '';
  if (typeof node === 'string') return verbatim ? node : withoutBot(node, state);
  if (Array.isArray(node)) return node.map((part) => richText(part, state, verbatim)).join('');
  const inner = (exact = verbatim) => ('text' in node ? richText(node.text, state, exact) : '');
  switch (node.type) {
    case 'strikethrough':
      return `~~${inner()}~~`;
    case 'spoiler':
      return `||${inner()}||`;
    case 'code': {
      const code = inner(true);
      return code.includes('`') ? `\`\` ${code} \`\`` : `\`${code}\``;
    }
    case 'subscript':
      return `_(${inner()})`;
    case 'superscript':
      return `^(${inner()})`;
    case 'url':
      return withTarget(inner(true), node.url);
    case 'email_address':
      return withTarget(inner(true), node.email_address);
    case 'phone_number':
      return withTarget(inner(), node.phone_number);
    case 'date_time':
      return withTarget(inner(), isoTime(node.unix_time));
    case 'mention': {
      const name = inner();
      state.mentionsOthers ||= Boolean(name);
      return name;
    }
    case 'text_mention': {
      const isBot = node.user.id === state.options.bot?.id;
      state[isBot ? 'mentionsBot' : 'mentionsOthers'] = true;
      return isBot ? '' : withId(inner(true), node.user.id);
    }
    case 'custom_emoji':
      return node.alternative_text;
    case 'mathematical_expression':
      return `$${node.expression}$`;
    case 'button':
      return buttonText(node.button, state);
    case 'reference':
      return `[^${node.name}]: ${inner()}`;
    case 'reference_link':
      return `${inner()}[^${node.reference_name}]`;
    case 'anchor':
    case 'anchor_link':
    case 'bank_card_number':
    case 'bold':
    case 'bot_command':
    case 'cashtag':
    case 'hashtag':
    case 'italic':
    case 'marked':
    case 'underline':
      return inner();
    default:
      return inner() + state.unreadable((node satisfies never as { type: string }).type);
  }
}

/** An entity is the same thing as a node of rich text, under another name in some cases. */
function entityText(entity: MessageEntity, text: string, state: ReadState): string {
  const as = (node: object) => richText({ ...node, text } as RichText, state, true);
  switch (entity.type) {
    case 'pre':
      return fenced(text, entity.language);
    case 'blockquote':
    case 'expandable_blockquote':
      return quoted(text);
    case 'text_link':
      return as({ ...entity, type: 'url' });
    case 'custom_emoji':
    case 'email':
      return text;
    default:
      return as(entity);
  }
}

const VERBATIM = new Set(['code', 'pre', 'url', 'email', 'text_link']);
const BLOCKS = new Set(['pre', 'blockquote', 'expandable_blockquote']);
/** A command's arguments are often copied from the bot's own code spans. */
const COMMAND = /^(?:@\w+\s+)?[!！/]\w/;

/** Text with entities, which nest but never overlap in part. */
export function formattedText(source: string, entities: MessageEntity[] | undefined, state: ReadState): string {
  const isCommand = COMMAND.test(source);
  const bot = `@${state.options.bot?.username}`.toLowerCase();
  const sorted = (Array.isArray(entities) ? entities : [])
    // The bot's name is taken out with the space beside it, which is outside its entity.
    .filter(
      ({ type, offset, length }) => type !== 'mention' || source.slice(offset, offset + length).toLowerCase() !== bot,
    )
    .toSorted((a, b) => a.offset - b.offset || b.length - a.length);
  let next = 0;

  function read(start: number, end: number, verbatim: boolean): string {
    let [text, at] = ['', start];
    for (let entity = sorted[next]; entity && entity.offset < end; entity = sorted[next]) {
      next++;
      const from = Math.max(at, entity.offset);
      const to = Math.max(from, Math.min(end, entity.offset + entity.length));
      text += richText(source.slice(at, from), state, verbatim);
      const inner = read(from, to, verbatim || VERBATIM.has(entity.type));
      const bare = isCommand && ['code', 'spoiler'].includes(entity.type);
      const block = BLOCKS.has(entity.type);
      if (block && from > start && source[from - 1] !== '\n') text += '\n';
      text += bare ? inner : entityText(entity, inner, state);
      if (block && to < end && source[to] !== '\n') text += '\n';
      at = to;
    }
    return text + richText(source.slice(at, end), state, verbatim);
  }

  return read(0, source.length, false).trim();
}
