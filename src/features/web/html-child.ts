// Turns one page into Markdown, in a process of its own: a large page takes seconds and hundreds of megabytes.
import { Defuddle } from 'defuddle/node';
import { parseHTML } from 'linkedom';
import { clip, oneLine } from '../../core/util/text.ts';

export interface HtmlJob {
  html: string;
  url: string;
}

interface Element {
  textContent: string;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  remove(): void;
}

const MAX_LINKS = 80;
/** If the extracted article has less than this share of the page's text, the whole page is used instead. */
const MIN_ARTICLE_SHARE = 0.5;
// Without `useAsync: false`, Defuddle may fetch from third parties.
const ARTICLE = { markdown: true, useAsync: false, removeImages: true };
const WHOLE = {
  ...ARTICLE,
  contentSelector: 'body',
  removeExactSelectors: false,
  removePartialSelectors: false,
  removeLowScoring: false,
  removeContentPatterns: false,
};

const countLetters = (text: string): number => text.replace(/[^\p{L}\p{N}]+/gu, '').length;

function parse({ html, url }: HtmlJob) {
  // linkedom does not add the <html> and <body> tags that a page may omit.
  const whole = /<body[\s>]/i.test(html)
    ? html
    : `<body>${html.replace(/<\/?(!doctype|html|head)\b[^>]*>/gi, '')}</body>`;
  const { document } = parseHTML(/<html[\s>]/i.test(whole) ? whole : `<html>${whole}</html>`);
  const all = (selector: string): Element[] => [...document.querySelectorAll(selector)];
  const resolve = (href: string, base: string) => (URL.canParse(href, base) ? new URL(href, base).href : base);
  const base = resolve(all('base[href]')[0]?.getAttribute('href') ?? '', url);
  for (const link of all('a[href]:not([href^="#"])')) {
    link.setAttribute('href', resolve(link.getAttribute('href') ?? '', base));
  }
  return { document, all };
}

async function toMarkdown(job: HtmlJob): Promise<string> {
  const { all } = parse(job);
  const title = oneLine(all('title')[0]?.textContent ?? '');
  const headline = oneLine(all('h1')[0]?.textContent ?? '');
  const links = new Map(all('a[href^="http"]').map((a) => [a.getAttribute('href'), clip(oneLine(a.textContent), 60)]));
  for (const element of all('script,style,noscript,template,svg,title,nav,footer,aside,[hidden]')) element.remove();
  const size = countLetters(all('body')[0]?.textContent ?? '');

  const extract = async (options: object) => (await Defuddle(parse(job).document, job.url, options)).content;
  const article = await extract(ARTICLE);
  const enough = countLetters(article.replace(/\]\(\S+\)/g, '')) >= size * MIN_ARTICLE_SHARE;
  const text = (enough ? article : await extract(WHOLE)).trim();
  const others = [...links].filter(([href, label]) => label && !text.includes(`(${href})`)).slice(0, MAX_LINKS);
  return [
    title && `# ${title}`,
    // Defuddle drops the headline as a repeat of the title.
    headline && headline !== title && !text.includes(`# ${headline}`) && `# ${headline}`,
    text || 'The page has no text. It may need JavaScript: try the browser.',
    others.length && `Other links:\n${others.map(([href, label]) => `- [${label}](${href})`).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

process.once('message', async (job: HtmlJob) => process.send?.(await toMarkdown(job)));
