// Telegram Desktop's export has its own names for the shapes that bots are sent. This renames them, so that an
// imported message is read by the same code as a live one. A shape with no counterpart keeps its name.

import { dig, type Fields, fieldsOf, listOf, stringOf } from '../../core/util/loose-json.ts';
import { type Content, readContent } from './read/content.ts';

const PLAIN = /^(?:plain|concat|empty|link|email|phone|bank_card|ton_address|custom_emoji|unknown)$/;
const RENAMED: Record<string, string> = { code: 'pre', cover: 'collage' };
const MEDIA = /^(?:photo|video|audio|file)$/;
/** Fields that hold an object and are either read below or are no content. */
const KNOWN = new Set(
  `text text_entities rich_message poll todo_list contact_information location_information invoice_information
  reactions inline_bot_buttons`.split(/\s+/),
);

function inline(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inline);
  if (value === null || typeof value !== 'object') return stringOf(value);
  const node = fieldsOf(value);
  const [type, text] = [stringOf(node.type), inline(node.text)];
  if (PLAIN.test(type)) return text;
  if (type === 'text_link') return { type: 'url', text, url: node.href };
  if (type === 'mention_name') return { type: 'text_mention', text, user: { id: Number(node.user_id) } };
  if (type === 'formatted_date') return { type: 'date_time', text, unix_time: Number(node.date_unixtime) };
  if (type === 'math') return { type: 'mathematical_expression', expression: node.source };
  if (type === 'button') return { type, button: { text, url: dig(node, 'button', 'url') } };
  return { ...node, text };
}

const objectsIn = (list: unknown): Fields[] => listOf(list).map(fieldsOf);
const paragraph = (text: unknown) => ({ type: 'paragraph', text: inline(text) });
const inside = ({ blocks, block: one, text }: Fields) =>
  blocks || one ? listOf(blocks ?? [one]).map(block) : [paragraph(text)];

function block(value: unknown): unknown {
  const node = fieldsOf(value);
  const type = stringOf(node.type);
  const caption = { text: inline(dig(node, 'caption', 'text')), credit: inline(dig(node, 'caption', 'credit')) };
  if (MEDIA.test(type)) return { type: 'document', document: { file_name: node.file_name ?? type }, caption };
  if (type === 'quote') return { type: 'blockquote', blocks: inside(node), credit: inline(node.caption) };
  if (type === 'math') return { type: 'mathematical_expression', expression: node.formula ?? node.source };
  if (type === 'details') return { type, summary: inline(node.title), blocks: inside(node) };
  if (/^(?:input_)?map$/.test(type)) return { type: 'map', location: node.geo, caption };
  if (type === 'button_row')
    return paragraph(listOf(node.buttons).map((one) => ({ ...fieldsOf(one), type: 'button' })));
  if (type === 'list') {
    const items = objectsIn(node.items).map((item, index) => ({
      label: node.kind === 'ordered' ? `${stringOf(item.value) || index + 1}.` : '-',
      has_checkbox: /checked$/.test(stringOf(item.task_state)),
      is_checked: item.task_state === 'checked',
      blocks: inside(item),
    }));
    return { type, items };
  }
  if (type === 'table') {
    const cell = (one: Fields) => ({ ...one, text: inline(one.text) });
    const cells = listOf(node.rows).map((row) => objectsIn(dig(row, 'cells')).map(cell));
    return { type, cells, caption: inline(node.title) };
  }
  const blocks = listOf(node.blocks ?? node.items ?? [node.block])
    .filter(Boolean)
    .map(block);
  return { ...node, type: RENAMED[type] ?? type, size: node.level, text: inline(node.text), blocks, caption };
}

/** The pieces of an ordinary message, as text with entities. */
function withEntities(value: unknown): { text: string; entities: Fields[] } {
  const entities: Fields[] = [];
  let text = '';
  for (const piece of Array.isArray(value) ? value : [value]) {
    const { type, href, user_id, language, text: words = piece } = fieldsOf(piece);
    const range = { offset: text.length, length: stringOf(words).length };
    if (type === 'mention_name') entities.push({ ...range, type: 'text_mention', user: { id: Number(user_id) } });
    else if (href) entities.push({ ...range, type: 'text_link', url: href });
    else if (/^(?:strikethrough|spoiler|code|pre|blockquote)$/.test(stringOf(type)))
      entities.push({ ...range, type, language });
    text += stringOf(words);
  }
  return { text, entities };
}

const textOf = (value: unknown) => withEntities(value).text;

function pollOf({ question, closed, answers }: Fields) {
  const options = objectsIn(answers).map(({ text, voters }) => ({ text: textOf(text), voter_count: voters }));
  return { question: textOf(question), is_closed: closed, options };
}

function checklistOf({ title, answers }: Fields) {
  const tasks = objectsIn(answers).map((task) => ({ text: textOf(task.text), completion_date: task.completed_date }));
  return { title: textOf(title), tasks };
}

/** Empty for a message with nothing but a picture or a recording, which an import does not bring. */
export function exportedText(message: Fields): string {
  const { rich_message: rich, location_information: location, invoice_information: invoice } = message;
  const others = Object.entries(message).filter(([field, value]) => typeof value === 'object' && !KNOWN.has(field));
  const content: Fields = {
    ...Object.fromEntries(others),
    ...withEntities(message.text),
    rich_message: rich && { blocks: listOf(dig(rich, 'blocks')).map(block) },
    poll: message.poll && pollOf(fieldsOf(message.poll)),
    checklist: message.todo_list && checklistOf(fieldsOf(message.todo_list)),
    contact: message.contact_information,
    location,
    venue: message.place_name && { title: message.place_name, address: message.address, location },
    sticker: message.sticker_emoji && { emoji: message.sticker_emoji },
    game: message.game_title && { title: message.game_title, description: message.game_description },
    invoice: invoice && { ...fieldsOf(invoice), total_amount: dig(invoice, 'amount') },
  };
  const { text } = readContent(content as Content, { id: 0 });
  const body = [text, message.file_name && !content.sticker && `[${stringOf(message.file_name)}]`].filter(Boolean);
  const forwarded = 'forwarded_from' in message && `[Forwarded from ${stringOf(message.forwarded_from) || 'unknown'}]`;
  return body.length ? [forwarded, ...body].filter(Boolean).join('\n') : '';
}
