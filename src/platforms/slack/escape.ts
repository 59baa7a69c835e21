// We cannot be sure what Slack's Markdown parser treats as code, so anything that could notify people or load
// an image is broken up with a zero-width space, even inside code.

const BREAK = '\u200b';
const OPEN = '(?:<|&lt;|&#0*60;|&#x0*3c;)';
const CONTROL = new RegExp(
  `${OPEN}(?=\\\\?!(?:channel|here|everyone|group|subteam|date\\^|&)|\\\\?@[\\w&]|&(?:#|excl;|commat;))`,
  'gi',
);
const BROADCAST = /(?<![a-z0-9])(?:@|&#0*64;|&#x0*40;|&commat;)(?=(?:channel|here|everyone)(?![a-z0-9]))/gi;
const CODE_OR_IMAGE = /(`+)[^`]*\1|(?<!\\)!(?=\[[^[\]\n]*\]\()/g;

/** Disables `<!channel>`, `<@U…>` and similar control sequences. */
export const withoutControls = (text: string): string => text.replace(CONTROL, `$&${BREAK}`);

export const withoutPings = (text: string): string => withoutControls(text).replace(BROADCAST, `$&${BREAK}`);

/** Images become links. `vec![1]` and the like stay as they are unless a link target could complete them. */
export function escapePingsAndImages(markdown: string): string {
  const text = withoutPings(markdown)
    .replace(CODE_OR_IMAGE, (match) => (match === '!' ? '' : match))
    .replace(/<(?=img\b)/gi, `<${BREAK}`);
  const lastTarget = text.includes(']:') ? text.length : text.lastIndexOf('](');
  return text.replace(/!(?=\[)/g, (mark, at: number) => (at < lastTarget ? mark + BREAK : mark));
}
