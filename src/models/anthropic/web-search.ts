import type Anthropic from '@anthropic-ai/sdk';
import { type Answer, MAX_WEB_SEARCHES } from '../../core/model/model.ts';

/** The basic version: the later ones filter results by running code, which not every model can. */
export const SEARCH_TOOL = { type: 'web_search_20250305', name: 'web_search', max_uses: MAX_WEB_SEARCHES } as const;

/** A result's text is encrypted, so its snippet is what the answer cites of it. Cited results come first. */
export function foundIn({ content }: Anthropic.Message): Answer['found'] {
  const searches = content.flatMap((block) => (block.type === 'web_search_tool_result' ? [block.content] : []));
  const [first] = searches;
  if (!searches.some(Array.isArray)) return first && 'error_code' in first ? { error: first.error_code } : undefined;
  const citations = content
    .flatMap((block) => (block.type === 'text' && block.citations) || [])
    .filter((citation) => citation.type === 'web_search_result_location');
  const titles = new Map(searches.flatMap((one) => (Array.isArray(one) ? one : [])).map((hit) => [hit.url, hit.title]));
  return [...titles]
    .map(([url, title]) => {
      const cited = citations.filter((citation) => citation.url === url).map(({ cited_text }) => cited_text);
      return { title, url, snippet: [...new Set(cited)].join(' … ') };
    })
    .sort((a, b) => Number(!a.snippet) - Number(!b.snippet));
}
