// Converts Slack's wire text back to what the person typed. People and channels also get the id that tools accept.
import { oneLine } from '../../core/util/text.ts';

const MARKUP = /<([^<>|]+)(?:\|([^<>]*))?>/g;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

/** The names of people, channels and groups, by id. */
type Names = Pick<Map<string, string>, 'get'>;

export const encode = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const idsIn = (text: string, pattern: RegExp) => [...new Set(Array.from(text.matchAll(pattern), ([, id = '']) => id))];

export const mentionedPeople = (text: string): string[] => idsIn(text, /<@(\w+)(?:\|[^<>]*)?>/g);

export const mentionedChannels = (text: string): string[] => idsIn(text, /<#(\w+)(?:\|[^<>]*)?>/g);

export const mentionsGroup = (text: string): boolean => /<!(?:here|channel|everyone|subteam\^)/.test(text);

/** The names that the text itself gives to channels and groups, by id. Blocks give only the ids. */
export const labelsIn = (text: string): Map<string, string> =>
  new Map(Array.from(text.matchAll(/<(?:#|!subteam\^)(\w+)\|([^<>]+)>/g), ([, id = '', label = '']) => [id, label]));

function date(target: string, label = ''): string {
  const time = new Date(Number(target.split('^')[1]) * 1000);
  if (Number.isNaN(time.getTime())) return label;
  // The label is in its writer's time zone, and does not say which that is.
  const utc = `${time.toISOString().slice(0, -8).replace('T', ' ')} UTC`;
  return label ? `${label} (${utc})` : utc;
}

function readable(target: string, label: string | undefined, names: Names): string {
  if (/^[@#]\w+$/.test(target)) {
    const id = target.slice(1);
    // People choose their own names, so a name must not be able to imitate someone else's id.
    const name = oneLine(names.get(id) || label || id).replace(/slack:/gi, 'slack ');
    return `${target[0]}${name} (slack:${id})`;
  }
  if (target.startsWith('!date^')) return date(target, label);
  if (target.startsWith('!')) {
    const id = target.slice(1).replace('subteam^', '');
    return `@${(label || names.get(id) || id).replace(/^@/, '')}`;
  }
  if (!/^[a-z][\w+.-]*:/i.test(target)) return `<${target}${label === undefined ? '' : `|${label}`}>`;
  if (!label) return target;
  // Slack turns a typed example.com or e-mail address into a link with that label.
  return [target, target.replace(/^(?:https?:\/\/|mailto:|tel:)/, '')].includes(label) ? label : `${label} (${target})`;
}

export function withoutMention(text: string, bot: string): string {
  const mention = `<@${bot}(?:\\|[^<>]*)?>`;
  return text.replace(new RegExp(`^\\s*${mention}[,:，：]?|(\\*\\*|_|~~)${mention}\\1 ?|${mention} ?`, 'g'), '');
}

export const decode = (text: string, names: Names): string =>
  text
    .replace(MARKUP, (_, target: string, label?: string) => readable(target, label, names))
    .replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();
