// What Slack refuses in a message, and what a reader sees of one.

export function* walk(value) {
  if (!value || typeof value !== 'object') return;
  yield value;
  for (const child of Object.values(value)) yield* walk(child);
}

function textsIn(node) {
  if (!node || typeof node !== 'object' || node.type === 'actions') return [];
  if (typeof node.text === 'string') return [node.text];
  const texts = Object.values(node).flatMap(textsIn);
  return node.type === 'rich_text_section' ? [texts.join('')] : texts;
}

export const blocksText = (blocks) => textsIn(blocks).join('\n');

export const buttonsOf = (blocks = []) =>
  [...walk(blocks)].filter((node) => node.type === 'button').map((node) => ({ ...node, label: node.text.text }));

export const encode = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Blocks hide the `text` argument. */
export const shownText = ({ blocks, text = '' }) =>
  blocks?.length ? blocksText(blocks) : text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

const within = (text, limit) => typeof text === 'string' && text.length >= 1 && text.length <= limit;

const VALID = {
  markdown: (block) => within(block.text, 12_000),
  section: (block) => within(block.text?.text, 3000),
  context: ({ elements }) => elements.length <= 10 && elements.every((element) => within(element.text, 3000)),
  rich_text: (block) => within(blocksText([block]), 12_000) && [...walk(block)].every((node) => node.text !== ''),
  input: (block) => within(block.label.text, 2000),
  actions: ({ elements }) =>
    elements.length <= 25 &&
    new Set(elements.map((button) => button.action_id)).size === elements.length &&
    elements.every((b) => within(b.text.text, 75) && within(b.action_id, 255) && within(b.value ?? '-', 2000)),
};

export function contentRefusal(method, { blocks = [], text = '' }) {
  const upload = method === 'files.completeUploadExternal';
  if (upload && blocks.some((block) => block.type === 'markdown')) return 'internal_error';
  if (!upload && !blocks.length && !text) return 'no_text';
  if (!blocks.every((block) => VALID[block.type]?.(block) && within(block.block_id ?? '-', 255)))
    return 'invalid_blocks';
  const markdown = blocksText(blocks.filter((block) => block.type === 'markdown'));
  const prose = markdown.replace(/^(`{3,})[\s\S]*?^\1$/gm, '');
  if (blocks.length + 2 * (prose.match(/^#{1,6} /gm)?.length ?? 0) > 51) return 'invalid_blocks';
  if (prose.match(/^\|[ :|-]+\|$/gm)?.length > 1) return 'only_one_table_allowed';
  for (const table of prose.match(/(?:^\|.*\|$\n?){2,}/gm) ?? []) {
    const rows = table.trim().split('\n');
    if (rows.length > 101 || rows[1].split('|').length > 22) return 'invalid_blocks';
  }
  if (markdown.length > 12_000 || blocksText(blocks).length > 13_200) return 'msg_blocks_too_long';
  if (method === 'chat.update' ? Buffer.byteLength(text) > 4000 : text.length > 40_000) return 'msg_too_long';
}

export function viewRefusal(view) {
  const titles = [view.title, view.submit, view.close].every((title) => within(title?.text, 24));
  if (!titles || view.private_metadata.length > 3000 || contentRefusal('views.open', view)) return 'invalid_arguments';
}
