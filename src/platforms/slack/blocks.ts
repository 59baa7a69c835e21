// Converts Block Kit to wire text: Markdown with Slack's `<…>` markup and entities, which `decode` then resolves.
// Slack keeps adding block types, so a field of the wrong type reads as absent, and an unknown type is named.
import { clip, fenced, oneLine } from '../../core/util/text.ts';
import { encode } from './decode.ts';
import { type Fields, fieldsIn, fieldsOf, textOf } from './payloads.ts';

/** For each type that only holds other things, the fields that a reader sees, in order. */
const CONTAINERS: Record<string, string[]> = {
  actions: ['elements'],
  alert: ['text'],
  auth_provider: ['name', 'description'],
  card: ['title', 'subtitle', 'hero_image', 'body', 'actions'],
  carousel: ['elements'],
  container: ['title', 'rich_text_title', 'subtitle', 'child_blocks'],
  context: ['elements'],
  context_actions: [],
  divider: [],
  header: ['text'],
  input: ['label', 'element', 'hint'],
  markdown: ['text'],
  plain_text: ['text'],
  plan: ['title', 'tasks'],
  raw_text: ['text'],
  rich_text: ['elements'],
  section: ['text', 'fields', 'accessory'],
  action_cell: ['element'],
  task_card: ['title', 'status', 'details', 'output', 'sources'],
};
const CONTROL = /select$|picker$|_input$|^(?:checkboxes|radio_buttons|overflow|icon_button|feedback_buttons)$/;
const LINK = /^(?:link|url|canvas|(?:attachment|message|work_object|workflow)_mention)$/;
/** The fields in which an unknown type is likely to hold text. */
const WORDS = /^(?:text|title|subtitle|label|name|description|caption|alt_text|fallback|url)$/;
const MARKS = { code: '`', strike: '~~', italic: '_', bold: '**' };
const MAX_LIST_INDENT = 8;

export const joinLines = (parts: (string | undefined)[]): string =>
  parts
    .map((part) => part?.replace(/^\n+/, '').trimEnd())
    .filter(Boolean)
    .join('\n');

/** A link in wire text. `label` is wire text already. */
export function link(url: unknown, label: string): string {
  const target = encode(textOf(url)).replaceAll('|', '%7C');
  if (!/^[a-z][\w+.-]*:/i.test(target) || /[<>]/.test(label)) return [label, target].filter(Boolean).join(' ');
  return label ? `<${target}|${label}>` : `<${target}>`;
}

function styled(text: string, style: unknown): string {
  const words = text.trim();
  const marks = Object.entries(MARKS).filter(([name]) => words && fieldsOf(style)[name]);
  return text.replace(words, () => marks.reduce((inner, [, mark]) => mark + inner + mark, words));
}

function emoji({ name, unicode }: Fields): string {
  const points = textOf(unicode).split('-');
  if (!points.every((point) => /^(?:10|[\da-f])?[\da-f]{2,4}$/i.test(point))) return `:${encode(textOf(name))}:`;
  return String.fromCodePoint(...points.map((point) => Number.parseInt(point, 16)));
}

export class BlockReader {
  /** The unknown types found so far. */
  readonly unknown = new Set<string>();

  /** A block, an element, a text object, a bare string, or a list of them. */
  read(value: unknown): string {
    if (Array.isArray(value)) return joinLines(value.map((item) => this.read(item)));
    return value && typeof value === 'object' ? this.node(fieldsOf(value)) : encode(textOf(value));
  }

  /** Records an unknown type, and returns the placeholder to show for it. */
  unreadable(kind: string, type: string): string {
    const name = `${kind} "${clip(type.replace(/[^\w.-]/g, ''), 40)}"`;
    this.unknown.add(name);
    return `[Slack ${name}, which cannot be read in full]`;
  }

  private node(node: Fields): string {
    const type = textOf(node.type);
    if (Object.hasOwn(CONTAINERS, type)) return this.read(CONTAINERS[type]?.map((field) => node[field]));
    const inline = this.inline(type, node);
    if (inline !== undefined) return styled(inline, node.style);
    return this.block(type, node) ?? joinLines([type && this.unreadable('block', type), this.wordsIn(node)]);
  }

  private inline(type: string, node: Fields): string | undefined {
    const field = (name: string) => this.read(node[name]);
    if (LINK.test(type)) {
      return link(node.url, field('text') || field('label')) || `[${type === 'canvas' ? 'Canvas' : 'Link'}]`;
    }
    switch (type) {
      case 'text':
        return field('text');
      case 'user':
      case 'canvas_user_mention':
        return `<@${field('user_id')}>`;
      case 'channel':
        return `<#${field('channel_id')}>`;
      case 'usergroup':
        return `<!subteam^${field('usergroup_id')}>`;
      case 'broadcast':
        return `<!${field('range')}>`;
      case 'team':
        return field('team_id');
      case 'color':
        return field('value');
      case 'emoji':
        return emoji(node);
      case 'date':
        return `<!date^${field('timestamp')}^|${field('fallback')}>`;
      default:
        return undefined;
    }
  }

  private block(type: string, node: Fields): string | undefined {
    const field = (name: string) => this.read(node[name]);
    if (CONTROL.test(type)) {
      const chosen = Object.keys(node).filter((name) => /^initial_|^options$/.test(name));
      const values = chosen.map((name) => `${name.replace('_', ' ')}: ${field(name).replaceAll('\n', ', ')}`);
      return `[${[encode(type), ...values].join('; ')}]`;
    }
    switch (type) {
      case 'mrkdwn':
        return textOf(node.text);
      case 'raw_number':
        return field('text') || field('value');
      case 'rich_text_section':
        return this.spans(node);
      case 'rich_text_quote':
        return this.spans(node).trimEnd().replace(/^/gm, '&gt; ');
      case 'rich_text_preformatted':
        return fenced(this.spans(node), field('language'));
      case 'rich_text_list':
        return this.list(node);
      case 'table':
      case 'data_table':
        return joinLines([field('caption'), this.table(node.rows)]);
      case 'layout':
        return this.read([node.label, fieldsIn(node.rows).map(({ items }) => fieldsIn(items).map((one) => one.block))]);
      case 'data_visualization':
        return `[Chart: ${field('title')}] ${encode(JSON.stringify(node.chart ?? {}))}`;
      case 'image':
        return `[Image: ${link(node.image_url, oneLine([...new Set([field('title'), field('alt_text')])].join(' ')))}]`;
      case 'video':
        return joinLines([`[Video: ${link(node.title_url ?? node.video_url, field('title'))}]`, field('description')]);
      case 'button':
      case 'workflow_button':
        return `[Button: ${link(node.url, field('text'))}]`;
      case 'file':
        return '[A file that is kept in another service]';
      case 'call':
        return '[A call]';
      default:
        return undefined;
    }
  }

  private spans({ elements }: Fields): string {
    return fieldsIn(elements)
      .map((element) => this.node(element))
      .join('');
  }

  private list({ elements, style, indent, offset }: Fields): string {
    const margin = '    '.repeat(Math.min(Math.max(Number(textOf(indent)) || 0, 0), MAX_LIST_INDENT));
    const marker = (index: number) => (style === 'ordered' ? `${index + 1 + (Number(textOf(offset)) || 0)}.` : '-');
    return joinLines(fieldsIn(elements).map((item, index) => `${margin}${marker(index)} ${this.node(item)}`));
  }

  private table(rows: unknown): string {
    // A bar between `<` and `>` belongs to a link.
    const escapeBars = (text: string) => text.replace(/<[^<>]*>|\|/g, (found) => (found === '|' ? '\\|' : found));
    const cell = (value: unknown) => escapeBars(this.read(value).replaceAll('\n', '&lt;br&gt;'));
    const cells = (Array.isArray(rows) ? rows : []).map((row) => [row].flat().map(cell));
    const rule = cells[0]?.map(() => '---');
    if (rule) cells.splice(1, 0, rule);
    return joinLines(cells.map((row) => `| ${row.join(' | ')} |`));
  }

  /** Extracts any text from an object of unknown shape. */
  wordsIn(node: Fields): string {
    const values = Object.entries(node).filter(([name, value]) => typeof value === 'object' || WORDS.test(name));
    return this.read(values.map(([, value]) => value));
  }
}
