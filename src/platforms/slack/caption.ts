// A file's caption. Slack answers `internal_error` to a Markdown block on an upload, so the caption is rich text.
// An upload has no switch for link previews, and a preview would fetch an address that the model chose. So a
// caption's addresses are text and never links.
import type { KnownBlock, RichTextText } from '@slack/web-api';
import type { MarkedToken, Token } from 'marked';
import { asWritten } from '../markdown/as-written.ts';
import { lexInline } from '../markdown/lex.ts';
import { withoutPings } from './escape.ts';
import { escapeText, plainBlocks } from './render.ts';

/** Longer text goes in plain sections. */
const MAX_STYLED_CHARACTERS = 3000;
const STYLES = { strong: 'bold', em: 'italic', del: 'strike' } as const;

type Style = RichTextText['style'];
type Caption = { blocks: KnownBlock[] } | { initial_comment?: string };

function spans(tokens: Token[], style?: Style): RichTextText[] {
  const span = (text: string, own = style): RichTextText[] =>
    text ? [{ type: 'text', text: withoutPings(text), ...(own && { style: own }) }] : [];
  return (tokens as MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case 'strong':
      case 'em':
      case 'del':
        return spans(token.tokens, { ...style, [STYLES[token.type]]: true });
      case 'codespan':
        return span(token.text, { ...style, code: true });
      case 'link':
      case 'image':
        return /^!?\[/.test(token.raw)
          ? [...spans(token.tokens, style), ...span(` (${token.href})`)]
          : span(token.text);
      case 'escape':
        return span(token.text);
      case 'br':
        return span('\n');
      default:
        return span(token.raw);
    }
  });
}

/** Caption variants, best first. `blockId` lets `find` locate the message, and works only with blocks. */
export function captions(markdown: string, blockId: string, plainOnly: boolean): Caption[] {
  const text = markdown.toWellFormed().trim();
  const elements = text.length <= MAX_STYLED_CHARACTERS ? spans(lexInline(asWritten(text))) : [];
  const bare = elements.map((element) => element.text).join('') || text;
  const comment = { initial_comment: escapeText(bare).replace(/:(?=\/\/)|(?<=\w)\.(?=[a-z])/gi, '$&\u200b') };
  if (plainOnly) return [comment];
  const styled: KnownBlock[] = elements.length
    ? [{ type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] }]
    : [];
  const withId = (blocks: KnownBlock[]) => blocks.map((block, at) => (at ? block : { ...block, block_id: blockId }));
  const variants = [styled, plainBlocks(bare)].filter((blocks) => blocks.length);
  return [...variants.map((blocks) => ({ blocks: withId(blocks) })), comment];
}
