// A rich message's blocks as Markdown.
import type { RichBlock, RichBlockCaption, RichBlockListItem, RichBlockTableCell, RichText } from 'grammy/types';
import { fenced, oneLine } from '../../../core/util/text.ts';
import { buttonText, quoted, richText } from './inline.ts';
import { coordinates, type FileKind, joined, type ReadState } from './state.ts';

/** Telegram's limit, which also bounds a malformed span. */
const MAX_COLUMNS = 20;

export const blocksText = (blocks: RichBlock[] | undefined, state: ReadState, separator = '\n\n'): string =>
  joined(
    (blocks ?? []).map((block) => state.attempt(block?.type, () => blockText(block, state))),
    separator,
  );

function itemText({ label, blocks, has_checkbox, is_checked }: RichBlockListItem, state: ReadState): string {
  const box = has_checkbox && (is_checked ? '[x]' : '[ ]');
  return joined([label || '-', box, blocksText(blocks, state, '\n').replaceAll('\n', '\n  ')], ' ');
}

/** A merged cell is repeated in every place that it covers, so that each value stays under its heading. */
function tableText(cells: RichBlockTableCell[][], state: ReadState): string {
  const rows = cells.map((): string[] => []);
  for (const [top, row] of cells.entries()) {
    let left = 0;
    for (const { text, colspan = 1, rowspan = 1 } of row) {
      while (rows[top]?.[left] !== undefined) left++;
      const value = oneLine(richText(text, state)).replaceAll('|', '\\|');
      for (const covered of rows.slice(top, top + Math.max(rowspan, 1))) {
        for (let column = 0; column < Math.min(Math.max(colspan, 1), MAX_COLUMNS); column++)
          covered[left + column] = value;
      }
    }
  }
  return rows.map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function blockText(block: RichBlock, state: ReadState): string {
  const text = (node?: RichText) => richText(node, state);
  const credit = (node?: RichText) => text(node) && `— ${text(node)}`;
  const captioned = (body: string, caption?: RichBlockCaption) =>
    joined([body, text(caption?.text), credit(caption?.credit)]);
  const file = (kind: FileKind, media: Parameters<ReadState['addFile']>[1], caption?: RichBlockCaption) =>
    captioned(`[File: ${state.addFile(kind, media).name}]`, caption);
  switch (block.type) {
    case 'paragraph':
    case 'footer':
    case 'thinking':
      return text(block.text);
    case 'heading':
      return `${'#'.repeat(Math.min(block.size || 1, 6))} ${text(block.text)}`;
    case 'pre':
      return fenced(richText(block.text, state, true), block.language);
    case 'divider':
      return '---';
    case 'anchor':
      return '';
    case 'mathematical_expression':
      return `$$${block.expression}$$`;
    case 'list':
      return block.items.map((item) => itemText(item, state)).join('\n');
    case 'blockquote':
      return quoted(joined([blocksText(block.blocks, state), credit(block.credit)]));
    case 'expandable_blockquote':
    case 'pullquote':
      return quoted(joined([text(block.text), credit(block.credit)]));
    case 'collage':
    case 'slideshow':
      return captioned(blocksText(block.blocks, state, '\n'), block.caption);
    case 'table':
      return joined([text(block.caption), tableText(block.cells, state)]);
    case 'details':
      return joined([text(block.summary), blocksText(block.blocks, state)]);
    case 'map':
      return captioned(`[Map: ${coordinates(block.location)}]`, block.caption);
    case 'buttons':
      return block.buttons.map((button) => buttonText(button, state)).join(' ');
    case 'animation':
      return file('animation', block.animation, block.caption);
    case 'audio':
      return file('audio', block.audio, block.caption);
    case 'document':
      return file('document', block.document, block.caption);
    case 'photo':
      return file('photo', block.photo, block.caption);
    case 'video':
      return file('video', block.video, block.caption);
    case 'voice_note':
      return file('voice', block.voice_note, block.caption);
    default: {
      const other = block satisfies never as { type: string; text?: RichText; blocks?: RichBlock[] };
      return joined([state.unreadable(other.type), text(other.text), blocksText(other.blocks, state)]);
    }
  }
}
