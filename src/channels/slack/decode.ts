// Slack's wire text, as the person typed it.

const MARKUP = /<([^<>|]+)(?:\|([^<>]*))?>/g;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

export const mentionedPeople = (text: string): string[] => [
  ...new Set(Array.from(text.matchAll(/<@(\w+)(?:\|[^<>]*)?>/g), (match) => match[1] ?? '')),
];

export const mentionsGroup = (text: string): boolean => /<!(?:here|channel|everyone|subteam\^)/.test(text);

function readable(target: string, label: string | undefined, names: Map<string, string>): string {
  const id = target.slice(1);
  if (target.startsWith('@')) return `@${names.get(id) ?? (label || id)}`;
  if (target.startsWith('#')) return `#${label || id}`;
  if (target.startsWith('!date^')) return label ?? '';
  if (target.startsWith('!')) return `@${(label || id.replace('subteam^', '')).replace(/^@/, '')}`;
  if (!/^[a-z][\w+.-]*:/i.test(target)) return `<${target}${label === undefined ? '' : `|${label}`}>`;
  if (!label) return target;
  // Slack turns a typed example.com or e-mail address into a link with that label.
  return [target, target.replace(/^(?:https?:\/\/|mailto:|tel:)/, '')].includes(label) ? label : `${label} (${target})`;
}

export function decode(text: string, bot: string, names: Map<string, string>): string {
  const mention = `<@${bot}(?:\\|[^<>]*)?>`;
  return text
    .replace(new RegExp(`^\\s*${mention}[,:，：]?|${mention} ?`, 'g'), '')
    .replace(MARKUP, (_, target: string, label?: string) => readable(target, label, names))
    .replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();
}
